"""What a chat does with its cats: registering, naming, correcting, sightings and history."""
