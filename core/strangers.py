"""Recognises an unknown cat in the heads that a chat has asked about and never named."""

import numpy as np

from core.anchors import distinct_rows
from core.embeddings import Embeddings
from core.storage import sightings
from core.vision import Vision
from core.vote import tightening_for
from models.metric import Points
from models.runtime import Floats

HEADS_COMPARED = 200
HEADS_IN_VOTE = 12
MOST_EARLIER_HEADS = 4


class Strangers:
    def __init__(self, vision: Vision, embeddings: Embeddings) -> None:
        self._vision = vision
        self._embeddings = embeddings

    async def earlier_heads(self, gallery: str, head: Points, seen_at: float) -> tuple[int, ...]:
        """Closest first. Each unnamed head is put to the vote as a cat with one photo."""
        # The heads of one photo share their date, and are different cats.
        if not (others := await self._unnamed(gallery, besides_date=seen_at)):
            return ()
        rules = self._vision.rules
        threshold = rules.match[0] - tightening_for(len(others), rules)
        if not (near := _within_reach(head, others, threshold)):
            return ()
        return await self._embeddings.worker.finish(self._passing, head, near, threshold)

    async def _unnamed(self, gallery: str, besides_date: float) -> dict[int, Floats]:
        async with self._embeddings.database.reading() as connection:
            found = await sightings.unnamed_heads(
                connection, gallery, self._embeddings.space, besides_date, HEADS_COMPARED
            )
        return await self._embeddings.completed(found)

    def _passing(
        self, head: Points, others: dict[int, Floats], threshold: float
    ) -> tuple[int, ...]:
        ids, vectors = [0, *others], np.vstack([head.vectors, *others.values()])
        # Copies of the head itself, which comes first, are no earlier visit.
        _, *rows = distinct_rows(vectors, self._vision.rules.near_copy)
        (distances,) = head.distances(self._vision.metric.place(vectors[rows]))
        closest = sorted(zip(distances, rows, strict=True))[:MOST_EARLIER_HEADS]
        return tuple(ids[row] for distance, row in closest if distance <= threshold)


def _within_reach(head: Points, others: dict[int, Floats], threshold: float) -> dict[int, Floats]:
    """Placing a head is slow and can only add to its distance, so the far ones drop out first."""
    ids, vectors = list(others), np.stack(list(others.values()))
    (least,) = head.distances(Points(vectors, np.zeros(len(vectors), np.float32)))
    closest = np.sort(np.argsort(least, kind="stable")[:HEADS_IN_VOTE])
    return {ids[row]: vectors[row] for row in closest if least[row] <= threshold}
