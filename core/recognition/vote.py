"""The 2-of-3 vote: which registered cat, if any, each head in a photo is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.entities import Verdict
from core.recognition.anchors import ANCHORS
from core.recognition.caution import Cohort, with_caution
from models.manifest import Rules
from models.metric import Points
from models.runtime import Floats

VOTES_TO_MATCH = 2
HOUSEHOLD_CATS = 10
CANDIDATES_LISTED = 5
MOST_SUGGESTIONS = 3


class Caveat(StrEnum):
    """Why a head that is close to a cat is not given its name."""

    ALIKE = "cats look alike"
    REPEATED = "same cat twice"


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    distance: float
    """To the anchor whose vote decides: the second closest, or the only one."""
    votes: int
    anchors: int

    @property
    def passes(self) -> bool:
        return self.votes >= min(VOTES_TO_MATCH, self.anchors)


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict = Verdict.UNKNOWN
    candidates: tuple[Candidate, ...] = ()
    """The closest cats, closest first, whatever the verdict."""
    suggested: tuple[Candidate, ...] = ()
    """The cat of a match, or the cats that an unsure head may be."""
    caveat: Caveat | None = None

    @property
    def name(self) -> str | None:
        return self.suggested[0].name if self.verdict is Verdict.MATCH else None

    @property
    def votes(self) -> int:
        return next((candidate.votes for candidate in self.suggested or self.candidates), 0)


def tightening_for(cats: int, rules: Rules) -> float:
    """Each further cat is one more chance for a stranger to pass."""
    return rules.tightening * math.log2(max(1, cats / HOUSEHOLD_CATS))


@dataclass(frozen=True, slots=True)
class _Ranking:
    candidates: list[Candidate]
    is_held_back: bool
    """Whether the closest cat would pass but for caution."""


class Roster:
    """A gallery's cats, each with its anchors, ready to vote."""

    def __init__(self, anchors: Mapping[str, Points], rules: Rules) -> None:
        self.names = list(anchors)
        self._rules = rules
        self._counts = np.array([len(points) for points in anchors.values()], int)
        tightening = tightening_for(len(anchors), rules)
        self._thresholds = np.array(rules.match)[self._counts - 1] - tightening
        self._near_miss = rules.near_miss - tightening
        self._has_anchor = np.arange(ANCHORS) < self._counts[:, None]
        if anchors:
            self._anchors = Points.joined(anchors.values())
            self._cohort = Cohort(self._anchors, self._counts, rules)

    def measure(self, heads: Points) -> tuple[Floats, Floats]:
        """Each head's distance to each cat's anchors, and to the one among them that decides.

        Caution is left out: it is the same for all of a head's distances, so it keeps their order.
        """
        to_anchors = np.full((len(heads), len(self.names), ANCHORS), np.inf, np.float32)
        if self.names:
            to_anchors[:, self._has_anchor] = heads.distances(self._anchors)
        deciding_rank = np.minimum(VOTES_TO_MATCH, self._counts) - 1
        return to_anchors, np.sort(to_anchors)[:, np.arange(len(self.names)), deciding_rank]

    def excess(self, heads: Points) -> Floats:
        """How much more alike than usual each head and this gallery's cats are."""
        if not self.names:
            return np.full(len(heads), -np.inf, np.float32)
        return self._cohort.excess(heads, self.measure(heads)[1].argmin(axis=1))

    def decide_together(self, heads: Points) -> list[Decision]:
        """For the heads of one photo, which are different cats."""
        rankings = self._rank(heads, CANDIDATES_LISTED + len(heads))
        decisions: dict[int, Decision] = {}
        taken: set[str] = set()
        while waiting := [index for index in range(len(heads)) if index not in decisions]:
            options = {index: self._decide(rankings[index], taken) for index in waiting}
            surest = min(options, key=lambda index: _doubt(options[index]))
            decision = decisions[surest] = options[surest]
            if len(decision.suggested) == 1:
                taken.add(decision.suggested[0].name)
        return [decisions[index] for index in range(len(heads))]

    def decide_each(self, heads: Points) -> list[Decision]:
        """For heads from different photos."""
        return [self._decide(ranking, set()) for ranking in self._rank(heads, CANDIDATES_LISTED)]

    def _rank(self, heads: Points, most: int) -> list[_Ranking]:
        if not self.names:
            return [_Ranking([], False)] * len(heads)
        to_anchors, deciding = self.measure(heads)
        cats = np.argsort(deciding, kind="stable")[:, :most]
        rows, thresholds = np.arange(len(heads))[:, None], self._thresholds[cats]
        excess = self._cohort.excess(heads, cats[:, 0])[:, None]
        distances = with_caution(deciding[rows, cats], excess, self._rules)
        to_anchors = with_caution(to_anchors[rows, cats], excess[..., None], self._rules)
        votes = (to_anchors <= thresholds[..., None]).sum(axis=2)
        is_held_back = (deciding[rows, cats] <= thresholds) & (distances > thresholds)
        names = [[self.names[cat] for cat in row] for row in cats.tolist()]
        columns = names, distances.tolist(), votes.tolist(), self._counts[cats].tolist()
        return [
            _Ranking(list(map(Candidate, *fields)), is_held)
            for is_held, *fields in zip(is_held_back[:, 0].tolist(), *columns, strict=True)
        ]

    def _decide(self, ranking: _Ranking, taken: set[str]) -> Decision:
        listed, tie = tuple(ranking.candidates[:CANDIDATES_LISTED]), self._rules.near_tie
        if not listed or (listed[0].distance > self._near_miss and not ranking.is_held_back):
            return Decision(Verdict.UNKNOWN, listed)
        free = [candidate for candidate in ranking.candidates if candidate.name not in taken]
        # A head that is plainly a cat already named, as in a mirror, must not pass as its sibling.
        if not free or free[0].distance > listed[0].distance + tie:
            return Decision(Verdict.UNSURE, listed, listed[:1], Caveat.REPEATED)
        best = free[0]
        tied = [best, *(rival for rival in free[1:] if rival.distance < best.distance + tie)]
        if best.passes and len(tied) == 1:
            return Decision(Verdict.MATCH, listed, (best,))
        caveat = Caveat.ALIKE if ranking.is_held_back else None
        return Decision(Verdict.UNSURE, listed, tuple(tied[:MOST_SUGGESTIONS]), caveat)


def _doubt(decision: Decision) -> tuple[int, float]:
    distance = decision.suggested[0].distance if decision.suggested else 0
    return list(Verdict).index(decision.verdict), distance
