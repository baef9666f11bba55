"""The household test: register a few cats, then ask about their other photos and strangers'."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sized
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.entities import Verdict
from core.errors import SetupError
from core.evaluation.samples import Samples
from core.recognition.anchors import ANCHORS, choose_anchors
from core.recognition.vote import HOUSEHOLD_CATS, Decision, Roster
from models.manifest import Rules
from models.metric import Metric, Points

DRAWS = 200


@dataclass(frozen=True, slots=True)
class Plan:
    cats: int = HOUSEHOLD_CATS
    photos: int = ANCHORS
    draws: int = DRAWS
    seed: int = 0
    others: Mapping[str, Points] = field(default_factory=dict)
    """The anchors of further cats, which are in every gallery and are never asked about."""
    asked: Samples | None = None
    """The same photos in another condition, such as night, in which they are asked about."""
    is_mixed: bool = False
    """Whether every other cat is also registered from further photos in that condition."""

    def within(self, samples: Samples) -> Self:
        """With fewer photos if no cat would have one left to ask about."""
        most_photos = max(map(len, samples.rows_by_cat().values()))
        return replace(self, photos=min(self.photos, most_photos - 1))


@dataclass(frozen=True, slots=True)
class Household:
    roster: Roster
    asked: NDArray[np.intp]
    """The rows of every photo that was not registered."""


@dataclass(frozen=True, slots=True)
class Scores:
    """Shares from 0 to 1."""

    named_right: float
    named_wrong: float
    strangers_named: float
    closest_first: float
    strangers_unknown: float

    @classmethod
    def of(cls, counts: Counter[str]) -> Self:
        known, strangers = max(1, counts["known"]), max(1, counts["strangers"])
        return cls(
            named_right=counts["named_right"] / known,
            named_wrong=counts["named_wrong"] / known,
            strangers_named=counts["strangers_named"] / strangers,
            closest_first=counts["closest_first"] / known,
            strangers_unknown=counts["strangers_unknown"] / strangers,
        )


def household_size(photos: Mapping[str, Sized], plan: Plan) -> int:
    """Fewer cats than planned, where that is needed to leave a stranger."""
    eligible = sum(len(of_cat) > plan.photos for of_cat in photos.values())
    size = min(plan.cats, eligible, len(photos) - 1)
    if size < 1:
        raise SetupError(f"The test needs two cats or more, one with over {plan.photos} photos.")
    return size


def draw_households(
    samples: Samples, metric: Metric, rules: Rules, plan: Plan
) -> Iterator[Household]:
    photos = samples.rows_by_cat()
    eligible = [cat for cat, rows in photos.items() if len(rows) > plan.photos]
    size = household_size(photos, plan)
    random = np.random.default_rng(plan.seed)
    for _ in range(plan.draws):
        is_asked = np.ones(len(samples.cats), bool)
        anchors = dict(plan.others)
        for number, cat in enumerate(random.choice(eligible, size, replace=False)):
            rows = random.choice(photos[cat], plan.photos, replace=False)
            is_asked[rows] = False
            given = [samples[rows].with_heads().points]
            if plan.asked and plan.is_mixed and number % 2 == 0:
                # One photo at least is left to ask about.
                rows = random.permutation(np.setdiff1d(photos[cat], rows))[1 : plan.photos + 1]
                is_asked[rows] = False
                given.append(plan.asked[rows].with_heads().points)
            if usable := Points.joined(given):
                anchors[str(cat)] = choose_anchors(usable, metric, rules)
        yield Household(Roster(anchors, rules), np.flatnonzero(is_asked))


def count_answers(
    samples: Samples, metric: Metric, rules: Rules, plan: Plan
) -> dict[str, Counter[str]]:
    """For each cat, what its photos were answered over all draws."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for household in draw_households(samples, metric, rules, plan):
        asked = (plan.asked or samples)[household.asked]
        registered = set(np.delete(samples.cats, household.asked))
        decisions = household.roster.decide_each(asked.points)
        for cat, has_head, decision in zip(
            asked.cats.tolist(), asked.has_head, decisions, strict=True
        ):
            counts[cat].update(_marks(decision if has_head else Decision(), cat, cat in registered))
    return counts


def household_test(samples: Samples, metric: Metric, rules: Rules, plan: Plan) -> Scores:
    return Scores.of(sum(count_answers(samples, metric, rules, plan).values(), Counter()))


def _marks(decision: Decision, cat: str, is_registered: bool) -> Iterator[str]:
    if not is_registered:
        yield "strangers"
        if decision.verdict is not Verdict.UNSURE:
            yield "strangers_named" if decision.name else "strangers_unknown"
        return
    yield "known"
    if decision.name:
        yield "named_right" if decision.name == cat else "named_wrong"
    if decision.candidates and decision.candidates[0].name == cat:
        yield "closest_first"
