"""The distance between two heads' vectors.

Two grey shorthairs lie closer together than two photos of one calico, so plain distance has no
threshold that suits both. Each vector therefore carries its crowding, its mean similarity to its
nearest neighbours in a fixed sample of other cats, and

    distance² = |a - b|² + crowding(a) + crowding(b)

With an empty sample this is the Euclidean distance.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models.runtime import Floats

NEIGHBOURS = 30
ROWS_AT_ONCE = 256
MOST_ROWS_WITHOUT_BLAS = 48


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


@dataclass(frozen=True, slots=True)
class Points:
    """Unit vectors, one a row, with the crowding of each."""

    vectors: Floats
    crowding: Floats

    @classmethod
    def joined(cls, parts: Collection[Self]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.crowding for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: NDArray[Any] | list[int] | slice) -> "Points":
        return Points(self.vectors[rows], self.crowding[rows])

    def distances(self, others: "Points") -> Floats:
        """A row for each of these, a column for each of the others."""
        squares = 2 - 2 * _dots(self.vectors, others.vectors)
        squares += self.crowding[:, None] + others.crowding
        return np.sqrt(np.maximum(squares, 0))


def _dots(rows: Floats, columns: Floats) -> Floats:
    # A BLAS product wakes threads that then spin on the cores which the networks need.
    is_few = len(rows) <= MOST_ROWS_WITHOUT_BLAS
    products: Floats = np.vecdot(rows[:, None], columns) if is_few else rows @ columns.T
    return products


class Metric:
    def __init__(self, background: NDArray[Any]) -> None:
        self.background = unit(background.astype(np.float32))

    def place(self, vectors: Floats) -> Points:
        crowding = np.zeros(len(vectors), np.float32)
        if neighbours := min(NEIGHBOURS, len(self.background)):
            for start in range(0, len(vectors), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                similarities = _dots(vectors[rows], self.background)
                nearest = np.partition(similarities, -neighbours)[:, -neighbours:]
                crowding[rows] = nearest.mean(axis=1).clip(min=0)
        return Points(vectors, crowding)

    def place_groups(self, groups: Sequence[Floats]) -> list[Points]:
        """Several times as fast as placing many small groups one by one."""
        if not groups:
            return []
        points = self.place(np.concatenate(groups))
        bounds = pairwise(accumulate(map(len, groups), initial=0))
        # Rows by number are copies, so that one group does not keep all in memory.
        return [points[np.arange(*ends)] for ends in bounds]
