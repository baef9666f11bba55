"""From a folder of photos to a model folder: crop, split, train, set thresholds, compare."""
