"""Real `whichcat serve` processes under kills and load, against the fake platforms."""
