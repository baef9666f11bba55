"""How the shipped weights are made. Not in the wheel."""
