"""Lengthens distances in conditions that the background sample does not cover.

Heads from an unfamiliar camera or light resemble each other, and nothing in the background. So they
get little crowding, and strangers pass. Both signs show without any sample of the condition:

    excess = similarity among different cats - 1.5 * their crowding - what is usual
    distance² += caution * max(0, excess)
"""

import numpy as np
from numpy.typing import NDArray

from models.manifest import Rules
from models.metric import Points, dots, unit
from models.runtime import Floats

# Above 1, since crowding falls less than similarity rises. With more, rare coats lose their names.
CROWDING_WEIGHT = 1.5
# A few pairs of cats are alike by chance, or by birth. This many are half believed.
PAIRS_HALF_BELIEVED = 3


class Cohort:
    """Different cats, which show how alike cats look in their photos' conditions."""

    def __init__(self, anchors: Points, counts: NDArray[np.intp], rules: Rules) -> None:
        """`counts` says how many of the anchors, in their order, each of one or more cats has."""
        self._centres = unit(np.add.reduceat(anchors.vectors, counts.cumsum() - counts))
        cats = len(counts)
        self._total = self._centres.sum(axis=0)
        self._others = max(1, cats - 1)
        pairs = cats * (cats - 1) / 2
        self._belief = pairs / (pairs + PAIRS_HALF_BELIEVED)
        self._similarity = (np.square(self._total).sum() - cats) / cats / self._others
        usual = np.array(rules.usual_excess)[counts - 1].mean()
        self._explained = CROWDING_WEIGHT * anchors.crowding.mean() + usual

    def excess(self, heads: Points, closest: NDArray[np.intp]) -> Floats:
        """Each head's closest cat is left out, since it may be the same one."""
        to_all = dots(heads.vectors, self._total[None])[:, 0]
        to_others = (to_all - np.vecdot(heads.vectors, self._centres[closest])) / self._others
        similarity = self._belief * (to_others + self._similarity) / 2
        return np.asarray(similarity - self._explained, np.float32)


def with_caution(distances: Floats, excess: Floats, rules: Rules) -> Floats:
    return np.sqrt(np.square(distances) + rules.caution * np.maximum(excess, 0))


def pair_distances(heads: Points, others: Points, rules: Rules) -> Floats:
    """Without a cohort, only low crowding shows that two heads are of an unfamiliar kind."""
    crowding = (heads.crowding[:, None] + others.crowding) / 2
    excess = np.asarray(-CROWDING_WEIGHT * crowding - rules.usual_excess[0], np.float32)
    return with_caution(heads.distances(others), excess, rules)
