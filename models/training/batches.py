"""Draws batches of animals that resemble each other, since those are the ones to tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.runtime import Floats

PHOTOS_OF_ANIMAL = 3


class Mix(NamedTuple):
    groups: int = 3
    animals_in_group: int = 5
    singles: int = 4
    """Animals with one photo. They cover the breeds that the known animals lack."""
    views_of_single: int = 2


class Pick(NamedTuple):
    animal: int
    photo: int


class Batches:
    def __init__(self, photo_counts: Sequence[int], looks: Floats | None, mix: Mix) -> None:
        """`looks` has a unit vector for each animal. Without it, animals are drawn at random."""
        self._counts = np.array(photo_counts)
        self._looks = looks
        self._mix = mix
        self._known = np.flatnonzero(self._counts > 1)
        self._singles = np.flatnonzero(self._counts == 1)

    def draw(self, random: np.random.Generator) -> list[Pick]:
        mix = self._mix
        animals: set[int] = set()
        for leader in random.choice(self._known, mix.groups):
            animals |= self._neighbours(leader, self._known, mix.animals_in_group, random)
        if mix.views_of_single == 1:
            # Without a second view, nothing is learned from having look-alikes beside it.
            animals.update(random.permutation(self._singles)[: mix.singles].tolist())
        elif len(self._singles):
            leader = random.choice(self._singles)
            animals |= self._neighbours(leader, self._singles, mix.singles, random)
        return [
            Pick(animal, int(photo))
            for animal in sorted(animals)
            for photo in np.resize(
                random.permutation(self._counts[animal]),
                self._counts[animal].clip(mix.views_of_single, PHOTOS_OF_ANIMAL),
            )
        ]

    def _neighbours(
        self, leader: int, pool: NDArray[np.intp], wanted: int, random: np.random.Generator
    ) -> set[int]:
        if self._looks is not None:
            likeness = np.vecdot(self._looks[pool], self._looks[leader])
            pool = pool[np.argsort(-likeness)[: 2 * wanted]]
        return set(random.permutation(pool)[:wanted].tolist())
