"""Sets the caution, and with it the final thresholds, by household tests in every condition."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.evaluation.household import Plan, draw_households
from core.evaluation.samples import Samples
from core.recognition.anchors import ANCHORS
from core.recognition.vote import HOUSEHOLD_CATS
from models.manifest import Rules
from models.metric import Metric

ORDINARY_SHARE_SPARED = 0.8
# The goals are 2% and 3%, and other cats than the validation's must stay within them too.
STRANGERS_NAMED, STRANGERS_NAMED_IF_HARD = 0.011, 0.028
NAMED_WRONG = 0.009
# So few cats are only half believed, so their strangers need a check of their own.
FEW_CATS, STRANGERS_NAMED_IF_FEW = 3, 0.047
DRAWS = 400
# A user's validation cats may show no hard condition, and conditions that nobody foresaw need some.
LEAST_CAUTION = 1.0
# More would cost ordinary households their names, where stricter thresholds cost them fewer.
MOST_CAUTION = 2.5
STEPS = 100


@dataclass(frozen=True, slots=True)
class Condition:
    registered: Samples
    asked: Samples
    """The same photos, perhaps altered."""


@dataclass(frozen=True, slots=True)
class _Mistakes:
    """The names that are given wrongly without caution."""

    squares: NDArray[np.float64]
    """Of their distances."""
    excess: NDArray[np.float64]
    allowed: int

    def threshold(self, caution: float) -> float:
        """The one at which no more than the allowed number are left."""
        squares = np.sort(self.squares + caution * self.excess.clip(min=0))
        return float(np.sqrt(squares[self.allowed])) if len(squares) > self.allowed else np.inf


def fit_caution(
    ordinary: Samples, conditions: Sequence[Condition], metric: Metric, rules: Rules
) -> Rules:
    """Ordinary photos set the thresholds, which only tighten from those given.

    Caution is the least that keeps the other conditions within their limits at these thresholds.
    If none does, they tighten further.
    """
    usual = tuple(_usual(ordinary, metric, rules, photos + 1) for photos in range(ANCHORS))
    rules = rules.model_copy(update={"usual_excess": usual})
    plain = list(_mistakes(Condition(ordinary, ordinary), metric, rules, STRANGERS_NAMED))
    hard = [
        mistakes
        for condition in conditions
        for mistakes in _mistakes(condition, metric, rules, STRANGERS_NAMED_IF_HARD)
    ]
    hard += [
        next(_mistakes(condition, metric, rules, STRANGERS_NAMED_IF_FEW, FEW_CATS))
        for condition in conditions
    ]
    for caution in np.linspace(LEAST_CAUTION, MOST_CAUTION, STEPS + 1).tolist():
        wanted = min(rules.match[-1], *(each.threshold(caution) for each in plain))
        safe = min(wanted, *(each.threshold(caution) for each in hard))
        if safe == wanted:
            break
    share = safe / rules.match[-1]
    match = tuple(share * threshold for threshold in rules.match)
    near_miss = share * rules.near_miss
    return rules.model_copy(update={"caution": caution, "match": match, "near_miss": near_miss})


def _usual(samples: Samples, metric: Metric, rules: Rules, photos: int) -> float:
    plan = Plan(photos=photos, draws=DRAWS).within(samples)
    excess = [
        household.roster.excess(samples.points[household.asked])
        for household in draw_households(samples, metric, rules, plan)
    ]
    return float(np.quantile(np.concatenate(excess), ORDINARY_SHARE_SPARED))


def _mistakes(
    condition: Condition, metric: Metric, rules: Rules, strangers: float, cats: int = HOUSEHOLD_CATS
) -> Iterator[_Mistakes]:
    """Those made with strangers, and those made with known cats."""
    plan, answers = Plan(cats=cats, draws=DRAWS).within(condition.registered), []
    for household in draw_households(condition.registered, metric, rules, plan):
        roster, asked = household.roster, condition.asked[household.asked]
        decisions, excesses = roster.decide_each(asked.points), roster.excess(asked.points)
        for cat, decision, excess in zip(asked.cats.tolist(), decisions, excesses, strict=True):
            is_other = decision.name not in {None, cat}
            answers.append((cat in roster.names, is_other, decision.candidates[0].distance, excess))
    is_known, is_wrong, distances, excesses = map(np.array, zip(*answers, strict=True))
    for among, limit in ((~is_known, strangers), (is_known, NAMED_WRONG)):
        rows = among & is_wrong
        yield _Mistakes(distances[rows] ** 2, excesses[rows], int(limit * among.sum()))
