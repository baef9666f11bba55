"""Recognises an unknown cat in the heads that a chat has asked about and never named."""

import numpy as np

from core.galleries.embeddings import VectorService
from core.recognition.anchors import distinct_rows
from core.recognition.caution import Cohort, pair_distances, with_caution
from core.recognition.vote import Roster, tightening_for
from core.storage import sightings
from models.metric import Points
from models.runtime import Floats

HEADS_COMPARED = 200
HEADS_IN_VOTE = 12
HEADS_IN_COHORT = 12
MOST_EARLIER_HEADS = 4


class Strangers(VectorService):
    async def earlier_heads(
        self, gallery: str, roster: Roster, head: Points, seen_at: float
    ) -> tuple[int, ...]:
        """Closest first. Each unnamed head is put to the vote as a cat with one photo."""
        async with self._database.reading() as connection:
            # The heads of one photo share their date, and are different cats.
            found = await sightings.unnamed_heads(
                connection, gallery, self._embeddings.space, seen_at, HEADS_COMPARED
            )
        if not (others := await self._embeddings.completed(found)):
            return ()
        rules = self._vision.rules
        threshold = rules.match[0] - tightening_for(len(others), rules)
        ids, vectors = list(others), np.stack(list(others.values()))
        # Placing a head is slow and can only add to its distance, so the far ones drop out first.
        nothing = np.zeros(len(vectors), np.float32)
        (least,) = head.distances(Points(self._vision.metric.project(vectors), nothing, nothing))
        closest, rest = np.split(np.argsort(least, kind="stable"), [HEADS_IN_VOTE])
        near = {ids[row]: vectors[row] for row in np.sort(closest) if least[row] <= threshold}
        if not near:
            return ()
        return await self._worker.finish(
            self._passing, roster, head, near, vectors[np.sort(rest)[:HEADS_IN_COHORT]], threshold
        )

    def _passing(
        self, roster: Roster, head: Points, near: dict[int, Floats], rest: Floats, threshold: float
    ) -> tuple[int, ...]:
        metric, rules = self._vision.metric, self._vision.rules
        ids, placed = list(near), metric.place(np.stack(list(near.values())))
        # Copies of the head itself, which comes first, are no earlier visit.
        _, *distinct = distinct_rows(np.vstack([head.vectors, placed.vectors]), rules.near_copy)
        rows = [row - 1 for row in distinct]
        points, excess = placed[rows], roster.excess(head)
        # A new camera has no registered cats yet, but its other visitors show how alike cats look.
        if visitors := metric.place(rest):
            cohort = Cohort(visitors, np.ones(len(visitors), int), rules)
            excess = np.maximum(
                excess, cohort.excess(head, head.distances(visitors).argmin(axis=1))
            )
        (distances,) = np.maximum(
            with_caution(head.distances(points), excess, rules), pair_distances(head, points, rules)
        )
        closest = sorted(zip(distances, rows, strict=True))[:MOST_EARLIER_HEADS]
        return tuple(ids[row] for distance, row in closest if distance <= threshold)
