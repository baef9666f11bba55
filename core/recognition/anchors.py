"""Chooses the photos that vote for a cat."""

from collections.abc import Sequence
from dataclasses import replace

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
    vectors, night = _anchors(photos, rules)
    return replace(metric.place(vectors), night=night)


def anchors_of_each(cats: Sequence[Floats], metric: Metric, rules: Rules) -> list[Points]:
    """From the vectors of each cat's photos."""
    chosen = [_anchors(cat, rules) for cat in metric.place_groups(cats)]
    placed = metric.place_groups([vectors for vectors, _ in chosen])
    return [replace(points, night=night) for points, (_, night) in zip(placed, chosen, strict=True)]


def _anchors(photos: Points, rules: Rules) -> tuple[Floats, Floats]:
    """Their vectors, and how much of night is in each."""
    photos = _without_strays(photos[distinct_rows(photos.vectors, rules.near_copy)], rules)
    weights = np.ones(len(photos))
    if rules.anchor_pull and len(photos) > ANCHORS:
        weights = 0.5 ** (np.arange(len(photos))[::-1] / HALF_LIFE)
    central = np.argsort(remoteness(photos, weights), kind="stable")[:ANCHORS]
    shares = (1 - rules.anchor_pull) * np.eye(len(photos))[central]
    shares += rules.anchor_pull * weights / weights.sum()
    return unit(shares @ photos.vectors), (shares @ photos.night).astype(np.float32)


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
