"""Draws batches of animals that resemble each other, since those are the ones to tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.runtime import Floats

GROUPS = 3
ANIMALS_IN_GROUP = 5
SINGLES_IN_GROUP = 4
PHOTOS_OF_ANIMAL = 3


class Pick(NamedTuple):
    animal: int
    photo: int


class Batches:
    def __init__(self, photo_counts: Sequence[int], looks: Floats | None) -> None:
        """`looks` has a unit vector for each animal. Without it, animals are drawn at random."""
        self._counts = np.array(photo_counts)
        self._looks = looks
        self._known = np.flatnonzero(self._counts > 1)
        self._singles = np.flatnonzero(self._counts == 1)

    def draw(self, random: np.random.Generator) -> list[Pick]:
        """An animal's only photo comes twice."""
        animals: set[int] = set()
        for leader in random.choice(self._known, GROUPS):
            animals |= self._neighbours(leader, self._known, ANIMALS_IN_GROUP, random)
        # Single photos cover the breeds that the known animals lack, so they get their own group.
        if len(self._singles):
            leader = random.choice(self._singles)
            animals |= self._neighbours(leader, self._singles, SINGLES_IN_GROUP, random)
        return [
            Pick(animal, int(photo))
            for animal in sorted(animals)
            for photo in np.resize(
                random.permutation(self._counts[animal]),
                self._counts[animal].clip(2, PHOTOS_OF_ANIMAL),
            )
        ]

    def _neighbours(
        self, leader: int, pool: NDArray[np.intp], wanted: int, random: np.random.Generator
    ) -> set[int]:
        if self._looks is not None:
            likeness = np.vecdot(self._looks[pool], self._looks[leader])
            pool = pool[np.argsort(-likeness)[: 2 * wanted]]
        return set(random.permutation(pool)[:wanted].tolist())
