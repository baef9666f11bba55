"""The linear map that plays down what varies between photos of one animal."""

import numpy as np
from numpy.typing import NDArray

from models.runtime import Floats

NUMBERS = 256
SHRINKAGE = 0.3


def fit_whitening(
    vectors: Floats, animals: NDArray[np.intp], shrinkage: float = SHRINKAGE, numbers: int = NUMBERS
) -> tuple[Floats, Floats]:
    """Gives `centre` and `matrix`, to be used as `(vector - centre) @ matrix`."""
    means = np.stack(
        [vectors[animals == animal].mean(axis=0) for animal in range(animals.max() + 1)]
    )
    within = np.cov(vectors - means[animals], rowvar=False)
    sphere = np.eye(len(within)) * np.trace(within) / len(within)
    variances, directions = np.linalg.eigh((1 - shrinkage) * within + shrinkage * sphere)
    whitening = directions / np.sqrt(variances)
    _, principal = np.linalg.eigh(np.cov(vectors @ whitening, rowvar=False))
    return means.mean(axis=0), (whitening @ principal[:, -numbers:]).astype(np.float32)
