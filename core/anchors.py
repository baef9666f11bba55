"""Chooses the photos that vote for a cat."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from models.manifest import Rules
from models.metric import Metric, Points, unit
from models.runtime import Floats

ANCHORS = 3
# A photo counts half as much after this many newer ones. So a kitten's anchors grow up with it,
# and a cat with a hundred photos gets no broader a claim than one with a dozen.
HALF_LIFE = 5


def choose_anchors(photos: Points, metric: Metric, rules: Rules) -> Points:
    """Up to three of a cat's photos, which come oldest first."""
    return metric.place(_anchor_vectors(photos, rules))


def anchors_of_each(cats: Sequence[Floats], metric: Metric, rules: Rules) -> list[Points]:
    """From the vectors of each cat's photos."""
    return metric.place_groups([_anchor_vectors(cat, rules) for cat in metric.place_groups(cats)])


def _anchor_vectors(photos: Points, rules: Rules) -> Floats:
    photos = _without_strays(photos[distinct_rows(photos.vectors, rules.near_copy)], rules)
    weights = np.ones(len(photos))
    if rules.anchor_pull and len(photos) > ANCHORS:
        weights = 0.5 ** (np.arange(len(photos))[::-1] / HALF_LIFE)
    central = photos.vectors[np.argsort(remoteness(photos, weights), kind="stable")[:ANCHORS]]
    mean = np.average(photos.vectors, axis=0, weights=weights)
    return unit((1 - rules.anchor_pull) * central + rules.anchor_pull * mean)


def remoteness(photos: Points, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each photo's weighted mean distance to the others."""
    of_others = weights * (1 - np.eye(len(photos)))
    totals = (photos.distances(photos) * of_others).sum(axis=1)
    return np.asarray(totals / np.maximum(of_others.sum(axis=1), 1e-12))


def distinct_rows(vectors: Floats, near_copy: float) -> list[int]:
    """Copies of one photo would outvote the other anchor with a single opinion."""
    kept: list[int] = []
    for row, vector in enumerate(vectors):
        if (np.linalg.norm(vectors[kept] - vector, axis=1) > near_copy).all():
            kept.append(row)
    return kept


def _without_strays(photos: Points, rules: Rules) -> Points:
    """It takes two photos that agree to show that a third does not belong."""
    while rules.stray and len(photos) >= ANCHORS:
        distances = photos.distances(photos)
        np.fill_diagonal(distances, np.inf)
        to_two_nearest = np.partition(distances, 1)[:, :2].mean(axis=1)
        if to_two_nearest.max() <= rules.stray or distances.min() > rules.stray:
            break
        photos = photos[np.arange(len(photos)) != to_two_nearest.argmax()]
    return photos
