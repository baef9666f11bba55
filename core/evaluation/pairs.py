"""The measures of the published method: triplets, and pairs of the same or of different cats."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.errors import SetupError
from core.evaluation.samples import Samples
from core.recognition.caution import pair_distances
from models.manifest import Rules
from models.metric import TRIPLET_MARGIN
from models.runtime import Floats

MOST_ASKED = 2_000


@dataclass(frozen=True, slots=True)
class Pairs:
    """Photos against all the others. A photo is never paired with itself."""

    samples: Samples
    """The photos that have a head."""
    asked: NDArray[np.intp]
    distances: Floats
    """A row for each photo asked, a column for each sample."""
    is_same: NDArray[np.bool_]
    is_different: NDArray[np.bool_]

    @classmethod
    def of(cls, samples: Samples, rules: Rules) -> Self:
        samples = samples.with_heads()
        # All pairs of a large folder would not fit in memory, and a sample measures as well.
        asked = np.random.default_rng(0).permutation(len(samples.cats))[:MOST_ASKED]
        is_different = samples.cats[asked, None] != samples.cats
        is_same = ~is_different & (asked[:, None] != np.arange(len(samples.cats)))
        if not is_same.any() or not is_different.any():
            raise SetupError("The test needs the faces of two cats, and two photos of one of them.")
        distances = pair_distances(samples.points[asked], samples.points, rules)
        return cls(samples, asked, distances, is_same, is_different)

    @property
    def same(self) -> Floats:
        return self.distances[self.is_same]

    @property
    def different(self) -> Floats:
        return self.distances[self.is_different]

    def roc(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The shares of different-cat and of same-cat pairs within each of a rising threshold."""
        thresholds = np.concatenate([[-1], np.unique(self.same), [np.inf]])
        different, same = (
            np.searchsorted(np.sort(distances), thresholds, side="right") / len(distances)
            for distances in (self.different, self.same)
        )
        return different, same

    def triplet_accuracy(self, margin: float) -> float:
        """The share of triplets whose other cat is further than the same cat, by over `margin`."""
        right = total = 0
        for row, is_same, is_different in zip(
            self.distances, self.is_same, self.is_different, strict=True
        ):
            right += int((row[is_different][:, None] > row[is_same] + margin).sum())
            total += int(is_same.sum() * is_different.sum())
        return right / total


@dataclass(frozen=True, slots=True)
class PairScores:
    """Shares from 0 to 1."""

    triplet_accuracy: float
    triplets_in_order: float
    same_pairs_right: float
    different_pairs_right: float
    same_pairs_wrong: float
    different_pairs_wrong: float
    equal_error_rate: float
    auc: float

    @classmethod
    def of(cls, pairs: Pairs, rules: Rules) -> Self:
        same, different = pairs.same, np.sort(pairs.different)
        false_accepts, true_accepts = pairs.roc()
        closer = (
            np.searchsorted(different, same, "left") + np.searchsorted(different, same, "right")
        ) / 2
        return cls(
            triplet_accuracy=pairs.triplet_accuracy(TRIPLET_MARGIN),
            triplets_in_order=pairs.triplet_accuracy(0),
            same_pairs_right=float(np.mean(same <= rules.same_pair)),
            different_pairs_right=float(np.mean(different > rules.different_pair)),
            same_pairs_wrong=float(np.mean(same > rules.different_pair)),
            different_pairs_wrong=float(np.mean(different <= rules.same_pair)),
            equal_error_rate=float(np.maximum(false_accepts, 1 - true_accepts).min()),
            auc=float(1 - closer.mean() / len(different)),
        )
