"""Sets the vote's thresholds from cats that training never saw.

Naming thresholds come from strangers alone. Photos of one cat often share a sitting, so their
distances promise more than a home delivers.
"""

import math

import numpy as np
from PIL import ImageOps

from core.anchors import ANCHORS, choose_anchors
from core.evaluation.pairs import Pairs
from core.evaluation.samples import Samples
from core.files import read_photo
from core.photos import decode, to_jpeg
from core.vision import Vision
from core.vote import HOUSEHOLD_CATS, Roster
from models.heads import Species
from models.manifest import Rules
from models.metric import Metric, Points
from models.runtime import Floats

# A stricter share leaves over 30% of the validation cats' own photos without a name.
STRANGERS_NAMED = 0.015
STRANGERS_SUGGESTED = 0.1
BACKGROUND_NAMED = 0.004
WRONG_ANSWERS_ON_PAIRS = 0.01
GOOD_PHOTOS_CALLED_STRAY = 0.01
ANCHOR_PULL = 0.85
LEAST_STEP = 0.005
"""How much stricter a threshold gets, at least, for each anchor that a cat lacks."""
TIE_SHARE = 0.25
"""Of the gap between a match and a near miss."""
GALLERY_DOUBLINGS = 4
REGISTRATIONS = 20
COPIES = 100
COPIES_RECOGNISED = 0.9
MOST_STRANGERS = 2_000


def calibrate(samples: Samples, metric: Metric, near_copy: float) -> Rules:
    samples = samples.with_heads()
    pairs = Pairs.of(samples)
    # Choosing anchors and measuring distances needs none of the thresholds.
    draft = Rules(
        match=(1, 1, 1),
        near_miss=1,
        same_pair=1,
        different_pair=1,
        anchor_pull=ANCHOR_PULL,
        near_copy=near_copy,
    )
    strangers = [_strangers(samples, metric, draft, anchors) for anchors in range(1, ANCHORS + 1)]
    # A few validation cats may have no look-alike among them, but the background has some.
    match = [
        min(_passing(validation, STRANGERS_NAMED), _passing(background, BACKGROUND_NAMED))
        for validation, background in strangers
    ]
    for fewer in reversed(range(ANCHORS - 1)):
        match[fewer] = min(match[fewer], match[fewer + 1] - LEAST_STEP)

    validation, background = strangers[-1]
    gap = _passing(validation, STRANGERS_SUGGESTED) - _passing(validation, STRANGERS_NAMED)
    same_pair = min(float(np.quantile(pairs.different, WRONG_ANSWERS_ON_PAIRS)), match[0] + gap)
    return Rules.model_validate(
        draft.model_dump()
        | {
            "match": [max(threshold, LEAST_STEP) for threshold in match],
            "near_miss": max(match[-1], LEAST_STEP) + gap,
            "near_tie": TIE_SHARE * gap,
            "tightening": _tightening(gap, background),
            "same_pair": max(same_pair, LEAST_STEP),
            "different_pair": max(_furthest_of_one_cat(pairs), same_pair + gap),
            "stray": max(_stray_distance(pairs), match[-1] + gap),
        }
    )


def near_copy_distance(vision: Vision, samples: Samples) -> float:
    """How far a photo's vector moves when a chat app shrinks and recompresses it."""
    moves = []
    for row in np.random.default_rng(0).permutation(np.flatnonzero(samples.has_head))[:COPIES]:
        copy = ImageOps.scale(decode(read_photo(samples.paths[row])).pixels, 0.8)
        sight = vision.look(to_jpeg(copy, quality=80))
        if heads := sight.of(Species.CAT):
            moves.append(
                np.linalg.norm(vision.embed(sight, heads[0]) - samples.points.vectors[row])
            )
    return float(np.quantile(moves, COPIES_RECOGNISED)) if moves else 0


def _passing(distances: Floats, share_of_strangers: float) -> float:
    """The threshold at which that share of strangers passes for one of a household's cats."""
    return (
        float(np.quantile(distances, share_of_strangers / HOUSEHOLD_CATS))
        if len(distances)
        else math.inf
    )


def _tightening(gap: float, background: Floats) -> float:
    """The distance over which passing strangers halve. Only the background has enough of the
    rarest ones to show it; a small background has not, so the validation cats' gap sets a floor."""
    least = gap / math.log2(STRANGERS_SUGGESTED / STRANGERS_NAMED) / 2
    if not len(background):
        return least
    rarest = _passing(background, STRANGERS_NAMED / 2**GALLERY_DOUBLINGS)
    return max(least, (_passing(background, STRANGERS_NAMED) - rarest) / GALLERY_DOUBLINGS)


def _furthest_of_one_cat(pairs: Pairs) -> float:
    """Each photo counts once, or one bad photo of a cat with many would decide."""
    photo, _ = np.nonzero(pairs.is_same)
    weights = 1 / np.bincount(photo)[photo]
    share = 1 - WRONG_ANSWERS_ON_PAIRS
    return float(np.quantile(pairs.same, share, method="inverted_cdf", weights=weights))


def _strangers(
    samples: Samples, metric: Metric, rules: Rules, anchors: int
) -> tuple[Floats, Floats]:
    """Deciding distances from each cat to the other cats' photos, and to the background's."""
    random = np.random.default_rng(0)
    asked = samples[random.permutation(len(samples.cats))[:MOST_STRANGERS]]
    background = _background_as_strangers(metric, random)
    to_validation, to_background = [], []
    for _ in range(REGISTRATIONS):
        registered = {
            cat: choose_anchors(samples.points[random.permutation(rows)[:anchors]], metric, rules)
            for cat, rows in samples.rows_by_cat().items()
            if len(rows) >= anchors
        }
        roster = Roster(registered, rules)
        to_validation.append(roster.measure(asked.points)[1][asked.cats[:, None] != roster.names])
        to_background.append(roster.measure(background)[1].ravel())
    return np.concatenate(to_validation), np.concatenate(to_background)


def _background_as_strangers(metric: Metric, random: np.random.Generator) -> Points:
    # They are placed by the rest of the sample, or each would be its own nearest neighbour.
    shuffled = random.permutation(metric.background)
    strangers = min(MOST_STRANGERS, len(shuffled) // 4)
    return Metric(shuffled[strangers:]).place(shuffled[:strangers])


def _stray_distance(pairs: Pairs) -> float:
    """Few good photos lie further than this, on average, from two other photos of their cat."""
    random = np.random.default_rng(0)
    means = [
        random.choice(row[is_same], 2, replace=False).mean()
        for row, is_same in zip(pairs.distances, pairs.is_same, strict=True)
        for _ in range(REGISTRATIONS * (is_same.sum() > 1))
    ]
    return float(np.quantile(means, 1 - GOOD_PHOTOS_CALLED_STRAY)) if means else 0
