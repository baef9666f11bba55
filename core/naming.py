"""Answers "which cat is this?" against one gallery."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from PIL import Image

from core.anchors import ANCHORS, anchors_of_each
from core.embeddings import Embeddings
from core.flaws import Flaw, flaw_of, sharpness_of
from core.gallery_cache import MOST_CACHED_VECTORS, GalleryCache
from core.photos import Photo
from core.storage.galleries import heads_without_vector, large_galleries
from core.vision import Vision
from core.vote import Decision, Roster
from models.heads import Head, Species
from models.metric import Points

# Fewer load about as fast as a photo is named.
CATS_WORTH_PRELOADING = 50


@dataclass(frozen=True, slots=True)
class CatHead:
    point: Points
    flaw: Flaw | None
    """What in the photo may be the reason that the cat was not named."""


@dataclass(frozen=True, slots=True)
class Face:
    head: Head
    decision: Decision
    cat: CatHead | None = None
    """Dogs and people are not embedded, so they can get no name."""


@dataclass(frozen=True, slots=True)
class Answer:
    photo: Photo
    faces: list[Face]
    portraits: dict[Head, Image.Image]
    """Of the cats."""
    faces_left_out: int
    is_gallery_empty: bool


class Naming:
    def __init__(self, vision: Vision, embeddings: Embeddings) -> None:
        self._vision = vision
        self._embeddings = embeddings
        self.rosters = GalleryCache(
            embeddings,
            lambda cats: anchors_of_each(
                [cat.vectors for cat in cats], vision.metric, vision.rules
            ),
            lambda anchors: Roster(anchors, vision.rules),
        )

    async def who(self, gallery: str, file: bytes) -> Answer:
        roster = await self.rosters.get(gallery)
        return await self._embeddings.worker.run(self._answer, roster, file)

    async def embed_all(self) -> None:
        """After a change of model. Otherwise each gallery waits for this when it is next used."""
        async with self._embeddings.database.reading() as connection:
            missing = await heads_without_vector(connection, self._embeddings.space)
        await self._embeddings.compute(missing)

    async def preload(self) -> None:
        """Spares the first photo in a large gallery the wait, as far as the cache has room."""
        async with self._embeddings.database.reading() as connection:
            large = await large_galleries(connection, CATS_WORTH_PRELOADING)
        for gallery, cats_so_far in zip(large, accumulate(large.values()), strict=True):
            if ANCHORS * cats_so_far < MOST_CACHED_VECTORS:
                await self.rosters.get(gallery)

    def _answer(self, roster: Roster, file: bytes) -> Answer:
        sight = self._vision.look(file)
        faces = {head: Face(head, Decision()) for head in sight.heads}
        portraits = {head: sight.portrait(head) for head in sight.of(Species.CAT)}
        if portraits:
            sharpness = list(map(sharpness_of, portraits.values()))
            vectors = list(map(self._vision.embed_portrait, portraits.values(), sharpness))
            points = self._vision.metric.place(np.stack(vectors))
            decisions = roster.decide_together(points)
            for row, (head, portrait) in enumerate(portraits.items()):
                is_named = decisions[row].name
                flaw = None if is_named else flaw_of(portrait, head.confidence, sharpness[row])
                faces[head] = Face(head, decisions[row], CatHead(points[[row]], flaw))
        return Answer(
            sight.photo, list(faces.values()), portraits, sight.heads_left_out, not roster.names
        )
