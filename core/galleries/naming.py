"""Answers "which cat is this?" against one gallery."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from PIL import Image

from core.galleries.cache import MOST_CACHED_VECTORS, CatVectors, GalleryCache
from core.galleries.embeddings import VectorService
from core.images.photos import Photo
from core.recognition.anchors import ANCHORS, anchors_of_each
from core.recognition.flaws import Flaw, flaw_of
from core.recognition.reflections import without_reflections
from core.recognition.vision import Vision
from core.recognition.vote import Caveat, Decision, Roster
from core.storage.galleries import heads_without_vector, large_galleries
from models.heads import Head, Species
from models.metric import Points
from models.runtime import Floats

# Fewer load about as fast as a photo is named.
CATS_WORTH_PRELOADING = 50


@dataclass(frozen=True, slots=True)
class CatHead:
    vector: Floats
    """As it is stored."""
    point: Points
    flaw: Flaw | None
    """What in the photo may be the reason that the cat was not named."""


@dataclass(frozen=True, slots=True)
class Face:
    head: Head
    decision: Decision
    cat: CatHead | None = None
    """Dogs and people are not embedded, so they can get no name."""

    @property
    def reason(self) -> Flaw | Caveat | None:
        """Why a cat's face has no firm name, where that is known."""
        if self.decision.caveat is Caveat.REPEATED:
            return Caveat.REPEATED
        return (self.cat.flaw if self.cat else None) or self.decision.caveat


@dataclass(frozen=True, slots=True)
class Answer:
    photo: Photo
    faces: list[Face]
    portraits: dict[Head, Image.Image]
    """Of the cats."""
    faces_left_out: int
    roster: Roster
    reflections: int
    """Mirror images of its cats, which are not among the faces."""

    @property
    def is_gallery_empty(self) -> bool:
        return not self.roster.names


class Naming(VectorService):
    @cached_property
    def rosters(self) -> GalleryCache[Points, Roster]:
        vision = self._vision

        def anchors(cats: list[CatVectors]) -> list[Points]:
            return anchors_of_each([cat.vectors for cat in cats], vision.metric, vision.rules)

        def roster(cats: dict[str, Points]) -> Roster:
            return Roster(cats, vision.rules)

        return GalleryCache(self._database, self._worker, self._embeddings, anchors, roster)

    async def who(self, gallery: str, file: bytes) -> Answer:
        roster = await self.rosters.get(gallery)
        return await self._worker.run(answer, self._vision, roster, file)

    async def embed_all(self) -> None:
        """After a change of model. Otherwise each gallery waits for this when it is next used."""
        async with self._database.reading() as connection:
            missing = await heads_without_vector(connection, self._embeddings.space)
        await self._embeddings.compute(missing)

    async def preload(self) -> None:
        """Spares the first photo in a large gallery the wait, as far as the cache has room."""
        async with self._database.reading() as connection:
            large = await large_galleries(connection, CATS_WORTH_PRELOADING)
        for gallery, cats_so_far in zip(large, accumulate(large.values()), strict=True):
            if ANCHORS * cats_so_far < MOST_CACHED_VECTORS:
                await self.rosters.get(gallery)


def answer(vision: Vision, roster: Roster, file: bytes) -> Answer:
    sight = vision.look(file)
    faces = {head: Face(head, Decision()) for head in sight.heads}
    portraits = {head: sight.portrait(head) for head in sight.of(Species.CAT)}
    if cats := list(portraits):
        vectors = np.stack(list(map(vision.embed_portrait, portraits.values())))
        points = vision.metric.place(vectors)
        kept = without_reflections(points, list(portraits.values()), roster, vision.rules)
        for row, decision in zip(kept, roster.decide_together(points[kept]), strict=True):
            head = cats[row]
            flaw = None if decision.name else flaw_of(portraits[head], head.confidence)
            # The other flaws matter for registering too.
            if flaw is Flaw.COLOURLESS and not roster.names:
                flaw = None
            faces[head] = Face(head, decision, CatHead(vectors[row], points[[row]], flaw))
    found = [face for face in faces.values() if face.cat or face.head not in portraits]
    reflections = len(faces) - len(found)
    return Answer(sight.photo, found, portraits, sight.heads_left_out, roster, reflections)
