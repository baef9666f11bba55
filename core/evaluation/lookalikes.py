"""The figures of a look-alike function, from its vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.lookalikes.shelves import PetIndex
from models.runtime import Floats

TOP = 10


@dataclass(frozen=True, slots=True)
class Steadiness:
    same_person: float
    """How often one photo's best pet is in the top 10 for another photo of that person."""
    other_person: float
    commonest_pet: float
    """The share of photos that get the pet that is first most often."""


def rankings(queries: Floats, candidates: Floats, most: int) -> NDArray[np.intp]:
    """For each query, the rows of its nearest candidates."""
    index = PetIndex(np.arange(len(candidates)), candidates)
    return np.array([[hit.picture_id for hit in index.nearest(query, most)] for query in queries])


def steadiness(photos: Floats, people: NDArray[Any], pets: Floats) -> Steadiness:
    tops = rankings(photos, pets, TOP)
    firsts = np.bincount(tops[:, 0], minlength=len(pets))
    within = pairs = 0
    for person in np.unique(people):
        own = tops[people == person]
        within += int(np.bincount(own[:, 0], minlength=len(pets))[own].sum()) - len(own)
        pairs += len(own) * (len(own) - 1)
    across = int(firsts[tops].sum()) - len(tops) - within
    other_pairs = len(tops) * (len(tops) - 1) - pairs
    return Steadiness(within / pairs, across / other_pairs, int(firsts.max()) / len(tops))


def closest_in_group(vectors: Floats, groups: NDArray[Any]) -> float:
    """How often the closest other vector is of the same group."""
    first, second = rankings(vectors, vectors, 2).T
    closest = np.where(first == np.arange(len(vectors)), second, first)
    return float(np.mean(groups[closest] == groups))
