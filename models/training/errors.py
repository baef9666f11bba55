"""What can go wrong in training that is not a fault in the code."""


class TrainingError(Exception):
    """Its text is for the person who started the training."""
