"""The distance between two heads' vectors.

Two grey shorthairs lie closer together than two photos of one calico, so plain distance has no
threshold that suits both. Each vector therefore carries its crowding, its mean similarity to its
nearest neighbours in a fixed sample of other cats, and

    distance² = |a - b|² + crowding(a) + crowding(b) + night(a) * night(b)

First, the few directions in which night moves a vector are taken out of it, so that a night photo
can be compared with day photos. Without colour, different cats are still more alike. The last term
makes up for that, so that a cat with night photos does not win by them alone.

With an empty sample and no directions, this is the Euclidean distance.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models.manifest import Night, Rules
from models.runtime import Floats

ROWS_AT_ONCE = 256
MOST_ROWS_WITHOUT_BLAS = 48

# The margins of the published losses, which evaluation needs without torch.
TRIPLET_MARGIN = 0.2
# Unit vectors of unrelated animals lie about √2 apart, so a wider margin could never be met.
CONTRASTIVE_MARGIN = 1.4


def unit(vectors: NDArray[Any]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


@dataclass(frozen=True, slots=True)
class Points:
    """Unit vectors, one a row, with the crowding of each."""

    vectors: Floats
    crowding: Floats
    night: Floats
    """Zero by day, and the root of the penalty at night."""

    @classmethod
    def joined(cls, parts: Collection[Self]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]),
            np.concatenate([part.crowding for part in parts]),
            np.concatenate([part.night for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: NDArray[Any] | list[int] | slice) -> "Points":
        return Points(self.vectors[rows], self.crowding[rows], self.night[rows])

    def distances(self, others: "Points") -> Floats:
        """A row for each of these, a column for each of the others."""
        squares = 2 - 2 * dots(self.vectors, others.vectors)
        squares += self.crowding[:, None] + others.crowding + self.night[:, None] * others.night
        return np.sqrt(np.maximum(squares, 0))


def dots(rows: Floats, columns: Floats) -> Floats:
    # A BLAS product wakes threads that then spin on the cores which the networks need.
    is_few = len(rows) <= MOST_ROWS_WITHOUT_BLAS
    products: Floats = np.vecdot(rows[:, None], columns) if is_few else rows @ columns.T
    return products


class Metric:
    def __init__(
        self,
        background: NDArray[Any],
        nuisance: NDArray[Any] | None = None,
        neighbours: int = 30,
        night: Night | None = None,
    ) -> None:
        self.nuisance = unit((background[:0] if nuisance is None else nuisance).astype(np.float32))
        self._basis: Floats = np.linalg.qr(self.nuisance.T)[0].T.copy()
        self.background = self.project(unit(background.astype(np.float32)))
        self.neighbours = neighbours
        self._night = night

    @classmethod
    def of(cls, stored: NDArray[Any], rules: Rules) -> Self:
        """From the rows of a model's background file."""
        nuisance, background = np.split(stored, [rules.nuisance_directions])
        return cls(background, nuisance, rules.neighbours, rules.night)

    def project(self, vectors: Floats) -> Floats:
        """Without the nuisance directions. Doing it twice changes nothing."""
        if not len(self.nuisance):
            return vectors
        # A BLAS product would keep several MB of buffers for good.
        along = np.vecdot(vectors[:, None], self._basis)
        return unit(vectors - np.einsum("ij,jk", along, self._basis))

    def place(self, vectors: Floats) -> Points:
        """Only a vector as it is stored shows night, so a projected one must bring its own."""
        night, vectors = self._night_of(vectors), self.project(vectors)
        crowding = np.zeros(len(vectors), np.float32)
        if neighbours := min(self.neighbours, len(self.background)):
            for start in range(0, len(vectors), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                similarities = dots(vectors[rows], self.background)
                nearest = np.partition(similarities, -neighbours)[:, -neighbours:]
                crowding[rows] = nearest.mean(axis=1).clip(min=0)
        return Points(vectors, crowding, night)

    def _night_of(self, vectors: Floats) -> Floats:
        if not (night := self._night):
            return np.zeros(len(vectors), np.float32)
        share = np.interp(np.vecdot(vectors, self.nuisance[0]), (night.none, night.full), (0, 1))
        return np.asarray(share * night.penalty**0.5, np.float32)

    def place_groups(self, groups: Sequence[Floats]) -> list[Points]:
        """Several times as fast as placing many small groups one by one."""
        if not groups:
            return []
        points = self.place(np.concatenate(groups))
        bounds = pairwise(accumulate(map(len, groups), initial=0))
        # Rows by number are copies, so that one group does not keep all in memory.
        return [points[np.arange(*ends)] for ends in bounds]
