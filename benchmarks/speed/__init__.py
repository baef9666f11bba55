"""Times whichcat beside two baselines, through every door, and feature by feature."""
