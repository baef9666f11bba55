"""Decides which of a registration's heads a person should confirm first."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import limits
from core.names import name_key
from core.recognition.anchors import choose_anchors, remoteness
from core.recognition.flaws import Flaw
from core.recognition.vote import Roster
from models.manifest import Rules
from models.metric import Metric, Points
from models.runtime import Floats

UNUSABLE = {Flaw.TOO_SMALL, Flaw.BLURRED}
# Comparing every pair of a large folder would take quadratic time, and a cat holds no more.
MOST_COMPARED = limits.PHOTOS_OF_CAT


@dataclass(frozen=True, slots=True)
class NewHead:
    portrait: bytes
    vector: Floats
    flaw: Flaw | None


@dataclass(frozen=True, slots=True)
class SeveralCats:
    pass


@dataclass(frozen=True, slots=True)
class RegisteredAs:
    name: str


@dataclass(frozen=True, slots=True)
class LikeAnotherCat:
    name: str


@dataclass(frozen=True, slots=True)
class UnlikeItsCat:
    pass


Doubt = Flaw | SeveralCats | RegisteredAs | LikeAnotherCat | UnlikeItsCat


@dataclass(frozen=True, slots=True)
class Judgement:
    head: NewHead
    """The photo's likeliest head."""
    doubt: Doubt | None


class Judge:
    def __init__(
        self, name: str, stored: Sequence[Floats], roster: Roster, metric: Metric, rules: Rules
    ) -> None:
        """`stored` has the vectors of the photos that the cat has already."""
        self._name = name
        self._roster = roster
        self._metric = metric
        self._rules = rules
        self._trusted = self._place(stored) if stored else None

    def judge(self, photos: Sequence[Sequence[NewHead]], *, can_ask: bool) -> list[Judgement]:
        """Where no one can be asked which of several cats is meant, the one that fits is taken."""
        alone = {row: heads[0] for row, heads in enumerate(photos) if len(heads) == 1}
        judgements = {
            row: Judgement(head, head.flaw) for row, head in alone.items() if head.flaw in UNUSABLE
        }
        usable = [row for row in alone if row not in judgements]
        groups = math.ceil(len(usable) / MOST_COMPARED)
        for rows in (usable[start::groups] for start in range(groups)):
            judgements |= zip(rows, self._judge_together([alone[row] for row in rows]), strict=True)
        for row, heads in enumerate(photos):
            if row not in alone:
                best, is_clear = self._best_fit(heads)
                judgements[row] = (
                    self.judge([[best]], can_ask=False)[0]
                    if is_clear and not can_ask
                    else Judgement(best, SeveralCats())
                )
        return [judgements[row] for row in range(len(photos))]

    def _judge_together(self, heads: Sequence[NewHead]) -> list[Judgement]:
        points = self._place([head.vector for head in heads])
        doubts: list[Doubt | None] = list(self._other_cats(points))
        trusted = self._trusted or points[:0]
        for row in self._of_another_cat(points, trusted):
            doubts[row] = doubts[row] or UnlikeItsCat()
        # The likeliest heads go first, so that they vouch for the harder ones and a stray does not.
        order = _typical(points, trusted) if trusted else remoteness(points, np.ones(len(points)))
        for row in np.argsort(order, kind="stable").tolist():
            if not doubts[row] and self._is_stray(points[[row]], trusted):
                doubts[row] = UnlikeItsCat()
            if not doubts[row] and len(trusted) < MOST_COMPARED:
                trusted = self._trusted = Points.joined([trusted, points[[row]]])
        return list(map(Judgement, heads, doubts))

    def _other_cats(self, points: Points) -> list[LikeAnotherCat | None]:
        """One head of several that passes for another cat is chance, if it fits its own better."""
        decisions = self._roster.decide_each(points)
        matches = Counter(decision.name for decision in decisions)
        to_own = points.distances(points)
        np.fill_diagonal(to_own, np.inf)
        return [
            LikeAnotherCat(other)
            if (other := decision.name)
            and name_key(other) != name_key(self._name)
            and (2 * matches[other] > len(points) or decision.suggested[0].distance < nearest)
            else None
            for decision, nearest in zip(decisions, to_own.min(axis=1), strict=True)
        ]

    def _of_another_cat(self, heads: Points, trusted: Points) -> list[int]:
        """Together, photos show another cat far more surely than each does alone."""
        rules, counts = self._rules, (len(heads), len(trusted))
        if not rules.stray or not trusted or max(counts) == 1:
            return []
        new, known = (choose_anchors(each, self._metric, rules) for each in (heads, trusted))
        # A lone photo varies more, so it gets the margin of a near miss twice.
        limit = rules.near_miss if min(counts) > 1 else 2 * rules.near_miss - rules.match[-1]
        if _typical(new, known).min() <= limit:
            return []
        rows: list[int] = np.flatnonzero(_typical(heads, known) > rules.match[-1]).tolist()
        return rows

    def _is_stray(self, head: Points, trusted: Points) -> bool:
        if not self._rules.stray or not trusted:
            return False
        limit = (
            self._rules.stray
            if len(trusted) > 1
            else max(self._rules.stray, self._rules.different_pair)
        )
        return bool(_typical(head, trusted)[0] > limit)

    def _best_fit(self, heads: Sequence[NewHead]) -> tuple[NewHead, bool]:
        if not self._trusted:
            return heads[0], False
        distances = _typical(self._place([head.vector for head in heads]), self._trusted)
        best, second = np.argsort(distances)[:2]
        return heads[best], bool(distances[second] - distances[best] > self._rules.near_tie)

    def _place(self, vectors: Sequence[Floats]) -> Points:
        return self._metric.place(np.stack(vectors))


def _typical(heads: Points, trusted: Points) -> Floats:
    medians: Floats = np.median(heads.distances(trusted), axis=1)
    return medians
