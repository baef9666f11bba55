"""From a photo to each face's look-alikes. Nothing about the photo is stored."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from core.entities import Pet
from core.errors import GoneError, NoHeadError
from core.galleries.cache import CatVectors, GalleryCache
from core.galleries.embeddings import VectorService
from core.galleries.naming import Naming
from core.lookalikes.cards import Entry
from core.lookalikes.shelves import PETS, CatalogueShelf, GalleryShelf, Hit, Query
from core.recognition.reflections import without_reflections
from core.recognition.vote import Roster
from core.storage.catalogues import pets_pictured
from core.storage.galleries import get_head
from core.storage.pictures import load_jpegs
from models.heads import Species
from models.lookalike import LookalikeModel
from models.portraits import from_jpeg

MOST_PHOTOS_OF_A_PET = 10

Face = tuple[Image.Image, Species]


@dataclass(frozen=True, slots=True)
class Lookalike:
    pet: Pet
    distance: float


@dataclass(frozen=True, slots=True)
class Resemblance:
    portrait: Image.Image
    species: Species
    lookalikes: list[Lookalike]
    """The closest first."""


@dataclass
class Lookalikes(VectorService):
    _naming: Naming
    _model: LookalikeModel

    def __post_init__(self) -> None:
        self._galleries: GalleryCache[CatVectors, GalleryShelf] = GalleryCache(
            self._database, self._worker, self._embeddings, lambda cats: cats, GalleryShelf
        )
        self._catalogues = CatalogueShelf(self._database, self._embeddings)

    def load(self) -> None:
        """Spares a server's first photo the wait."""
        _ = self._model.backbone, self._model.readout

    async def of_main_face(
        self, gallery: str, file: bytes, most: int, species: Collection[Species] = PETS
    ) -> Resemblance:
        faces, _ = await self._worker.run(self._faces, file, None)
        return (await self._find(gallery, faces, most, species))[0]

    async def of_each_face(
        self, gallery: str, file: bytes, most: int, species: Collection[Species] = PETS
    ) -> tuple[list[Resemblance], int]:
        """From left to right, without cats' reflections. Also counts the faces beyond the limit."""
        roster = await self._naming.rosters.get(gallery)
        faces, left_out = await self._worker.run(self._faces, file, roster)
        return await self._find(gallery, faces, most, species), left_out

    async def of_kept_head(self, gallery: str, head_id: int, most: int) -> Resemblance:
        async with self._database.reading() as connection:
            head = await get_head(connection, gallery, head_id)
            jpegs = await load_jpegs(connection, [head.id])
        face = from_jpeg(jpegs[head.id]), Species.CAT
        return (await self._find(gallery, [face], most, PETS))[0]

    async def pets(self, gallery: str, pictures: Sequence[int]) -> list[Pet]:
        """Those that this gallery may still see, in the order given."""
        found = await self._described(await self._galleries.get(gallery), pictures)
        return [found[picture] for picture in pictures if picture in found]

    async def card(
        self, pets: Sequence[Pet], draw: Callable[[Sequence[Entry]], bytes], first_number: int
    ) -> bytes:
        async with self._database.reading() as connection:
            jpegs = await load_jpegs(connection, [pet.picture_id for pet in pets])
        if not pets or any(pet.picture_id not in jpegs for pet in pets):
            raise GoneError
        numbered = enumerate(pets, first_number)
        entries = [Entry(number, pet, jpegs[pet.picture_id]) for number, pet in numbered]
        return await self._worker.run(draw, entries)

    def _faces(self, file: bytes, roster: Roster | None) -> tuple[list[Face], int]:
        """The main face, or all if given a roster to tell twins from reflections."""
        sight = self._vision.look(file)
        if not sight.heads:
            raise NoHeadError
        heads = sight.heads if roster else sight.heads[:1]
        if roster and len(cats := sight.of(Species.CAT)) > 1:
            vision, portraits = self._vision, list(map(sight.portrait, cats))
            points = vision.metric.place(np.stack(list(map(vision.embed_portrait, portraits))))
            kept = without_reflections(points, portraits, roster, vision.rules)
            heads = [head for head in heads if head not in cats or cats.index(head) in kept]
        heads = sorted(heads, key=lambda head: head.box)
        return [(sight.portrait(head), head.species) for head in heads], sight.heads_left_out

    async def _described(self, own: GalleryShelf, pictures: Sequence[int]) -> dict[int, Pet]:
        async with self._database.reading() as connection:
            return own.pets(pictures) | await pets_pictured(connection, pictures)

    async def _find(
        self, gallery: str, faces: Sequence[Face], most: int, species: Collection[Species]
    ) -> list[Resemblance]:
        await self._catalogues.catch_up()
        own = await self._galleries.get(gallery)
        roster = await self._naming.rosters.get(gallery)

        def search(face: Face) -> list[Hit]:
            query = Query(self._model.vector(*face), most, species, self._own_names(face, roster))
            return sorted(own.nearest(query) + self._catalogues.nearest(query))[:most]

        found = []
        for face in faces:
            hits = await self._worker.run(search, face)
            pets = await self._described(own, [picture for _, picture in hits])
            lookalikes = [Lookalike(pets[picture], far) for far, picture in hits if picture in pets]
            found.append(Resemblance(*face, lookalikes))
        return found

    def _own_names(self, face: Face, roster: Roster) -> set[str]:
        portrait, species = face
        if species is not Species.CAT or not roster.names:
            return set()
        vector = self._vision.embed_portrait(portrait)
        (decision,) = roster.decide_each(self._vision.metric.place(vector[None]))
        return {candidate.name for candidate in decision.suggested}


def choose(rankings: Sequence[Sequence[Lookalike]]) -> list[list[Pet]]:
    """Each face's pets, once each, beginning with one that no other face begins with.

    The closest pair is settled first. Faces share a pet only when there are too few.
    """
    animals = _animals({found.pet for ranking in rankings for found in ranking})
    pairs = [(found, face) for face, ranking in enumerate(rankings) for found in ranking]
    firsts: dict[int, Hashable] = {}
    options: list[dict[Hashable, Pet]] = [{} for _ in rankings]
    for found, face in sorted(pairs, key=lambda pair: pair[0].distance):
        animal = animals[found.pet]
        options[face].setdefault(animal, found.pet)
        if animal not in firsts.values():
            firsts.setdefault(face, animal)
    return [
        [pets.pop(firsts[face]), *pets.values()] if face in firsts else [*pets.values()]
        for face, pets in enumerate(options)
    ]


def _animals(pets: set[Pet]) -> dict[Pet, Hashable]:
    """A folder often has a few photos of one pet. Many photos under one name are only unnamed."""
    listed_as = {pet: (pet.id.partition("/")[0], pet.species, pet.details) for pet in pets}
    photos = Counter(listed_as.values())
    return {
        pet: listing if photos[listing] <= MOST_PHOTOS_OF_A_PET else pet.id
        for pet, listing in listed_as.items()
    }
