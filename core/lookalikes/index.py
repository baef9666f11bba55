"""Exact search by Euclidean distance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.runtime import Floats


class Hit(NamedTuple):
    distance: float
    picture_id: int


class PetIndex:
    def __init__(self, picture_ids: NDArray[np.int64], vectors: Floats) -> None:
        self._picture_ids = picture_ids
        self._vectors = vectors
        self._half_squares = np.vecdot(vectors, vectors) / 2

    def __len__(self) -> int:
        return len(self._picture_ids)

    def nearest(self, query: Floats, most: int) -> list[Hit]:
        if not len(self):
            return []
        # These rise with the distance, and need no copy of the vectors.
        scores = self._half_squares - np.vecdot(self._vectors, query)
        last = min(most, len(self)) - 1
        # Every tie with the last place is kept, so that a longer list begins with a shorter one.
        rows = np.flatnonzero(scores <= np.partition(scores, last)[last])
        distances = np.linalg.norm(self._vectors[rows] - query, axis=1)
        return sorted(map(Hit, distances.tolist(), self._picture_ids[rows].tolist()))[:most]
