"""Sets the vote's thresholds from cats that training never saw.

Naming thresholds come from strangers alone. Photos of one cat often share a sitting, so their
distances promise more than a home delivers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.evaluation.pairs import Pairs
from core.evaluation.samples import Samples
from core.recognition.anchors import ANCHORS, choose_anchors
from core.recognition.vote import HOUSEHOLD_CATS, Roster
from core.retraining.caution import Condition, fit_caution
from models.manifest import Rules
from models.metric import Metric, Points
from models.runtime import Floats

# These count a stranger once for each cat that it passes for, and know no ties and no caution. So
# they give the loosest thresholds, and the household test then sets the final ones.
STRANGERS_AT_MOST, STRANGERS_NAMED = 0.03, 0.015
STRANGERS_SUGGESTED = 0.1
BACKGROUND_NAMED = 0.004
WRONG_ANSWERS_ON_PAIRS = 0.01
WRONG_ANSWERS_ON_HARD_PAIRS = 0.03
GOOD_PHOTOS_CALLED_STRAY = 0.01
ANCHOR_PULL = 0.95
LEAST_STEP = 0.005
"""How much stricter a threshold gets, at least, for each anchor that a cat lacks."""
TIE_SHARE = 0.25
"""Of the gap between a match and a near miss."""
GALLERY_DOUBLINGS = 4
REGISTRATIONS = 20
COPIES_RECOGNISED = 0.9
COPIES_SUSPECTED = 0.99
REFLECTIONS_RECOGNISED = 0.95
PAIRS_TAKEN_FOR_REFLECTIONS = 0.0001
# Real copies and mirrors vary more than those that are made here.
HEADROOM = 1.25
MOST_STRANGERS = 2_000


@dataclass(frozen=True, slots=True)
class Validation:
    """Every sample has a head."""

    ordinary: Samples
    night: Samples
    """The same photos."""
    harder: Sequence[Samples]
    copies: tuple[Floats, Floats]
    """The stored vectors of some photos, and of their recompressed copies."""
    reflections: tuple[Floats, Floats]
    """The stored vectors of some heads, and of their mirror images."""


def fit_rules(validation: Validation, metric: Metric, draft: Rules) -> Rules:
    """Of the `draft`, only the settings of the metric are kept."""
    ordinary, night = validation.ordinary, validation.night
    # Choosing anchors and measuring distances needs none of the other thresholds.
    rules = _with(draft, anchor_pull=ANCHOR_PULL, **_of_one_head(validation, metric, draft))
    rules = _for_naming(ordinary, metric, rules)
    harder = [night, *validation.harder]
    conditions = [Condition(ordinary, night), *(Condition(each, each) for each in harder)]
    rules = fit_caution(ordinary, conditions, metric, rules)

    pairs, gap = Pairs.of(ordinary, rules), rules.near_tie / TIE_SHARE
    limits = [(pairs, WRONG_ANSWERS_ON_PAIRS)]
    limits += [(Pairs.of(each, rules), WRONG_ANSWERS_ON_HARD_PAIRS) for each in harder]
    within_limits = min(float(np.quantile(each.different, share)) for each, share in limits)
    same_pair = min(within_limits, rules.match[0] + gap)
    return _with(
        rules,
        same_pair=max(same_pair, LEAST_STEP),
        different_pair=max(_furthest_of_one_cat(pairs), same_pair + gap),
    )


def _with(rules: Rules, **values: object) -> Rules:
    return Rules.model_validate(rules.model_dump() | values)


def _of_one_head(validation: Validation, metric: Metric, draft: Rules) -> dict[str, float]:
    """How far a vector moves in a chat app and in a mirror."""

    def moves(first: Floats, second: Floats, share: float) -> float:
        return _quantile(np.linalg.norm(first - second, axis=1), share, if_none=0)

    copies, reflections = (
        (metric.project(first), metric.project(second))
        for first, second in (validation.copies, validation.reflections)
    )
    points = validation.ordinary.points
    plain = replace(validation.ordinary, points=Metric(points.vectors[:0]).place(points.vectors))
    look_alikes = float(np.quantile(Pairs.of(plain, draft).different, PAIRS_TAKEN_FOR_REFLECTIONS))
    return {
        "near_copy": moves(*copies, COPIES_RECOGNISED),
        "possible_copy": HEADROOM * moves(*validation.copies, COPIES_SUSPECTED),
        "reflection": min(HEADROOM * moves(*reflections, REFLECTIONS_RECOGNISED), look_alikes),
    }


def _for_naming(samples: Samples, metric: Metric, draft: Rules) -> Rules:
    strangers = [_strangers(samples, metric, draft, anchors) for anchors in range(1, ANCHORS + 1)]
    # A few validation cats may have no look-alike among them, but the background has some.
    match = [
        min(_passing(validation, STRANGERS_AT_MOST), _passing(background, BACKGROUND_NAMED))
        for validation, background in strangers
    ]
    for fewer in reversed(range(ANCHORS - 1)):
        match[fewer] = min(match[fewer], match[fewer + 1] - LEAST_STEP)

    validation, background = strangers[-1]
    gap = _passing(validation, STRANGERS_SUGGESTED) - _passing(validation, STRANGERS_NAMED)
    return _with(
        draft,
        match=[max(threshold, LEAST_STEP) for threshold in match],
        near_miss=max(match[-1], LEAST_STEP) + gap,
        near_tie=TIE_SHARE * gap,
        tightening=_tightening(gap, background),
        stray=max(_stray_distance(Pairs.of(samples, draft)), match[-1] + gap),
    )


def _passing(distances: Floats, share_of_strangers: float) -> float:
    """The threshold at which that share of strangers passes for one of a household's cats."""
    return _quantile(distances, share_of_strangers / HOUSEHOLD_CATS, if_none=math.inf)


def _quantile(distances: Floats, share: float, if_none: float) -> float:
    return float(np.quantile(distances, share)) if len(distances) else if_none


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
    background = _background_as_strangers(metric)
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


def _background_as_strangers(metric: Metric) -> Points:
    """Its first heads, which are ordinary ones. Only in a small sample have they night copies."""
    # They are placed by the rest of the sample, or each would be its own nearest neighbour.
    strangers, rest = np.split(
        metric.background, [min(MOST_STRANGERS, len(metric.background) // 4)]
    )
    return Metric(rest, neighbours=metric.neighbours).place(strangers)


def _stray_distance(pairs: Pairs) -> float:
    """Few good photos lie further than this, on average, from two other photos of their cat."""
    random = np.random.default_rng(0)
    means = [
        random.choice(row[is_same], 2, replace=False).mean()
        for row, is_same in zip(pairs.distances, pairs.is_same, strict=True)
        for _ in range(REGISTRATIONS * (is_same.sum() > 1))
    ]
    return float(np.quantile(means, 1 - GOOD_PHOTOS_CALLED_STRAY)) if means else 0
