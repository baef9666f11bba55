"""Finds the pets that look most like a head, among a gallery's cats and the catalogues."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from core.catalogues import Catalogues
from core.embeddings import Embeddings
from core.errors import NoHeadError
from core.gallery_cache import CatVectors, GalleryCache
from core.naming import Naming
from core.photos import from_jpeg
from core.storage import catalogues
from core.storage.catalogues import Pet
from core.storage.galleries import get_head
from core.storage.pictures import Space, load_jpegs
from core.vision import Vision
from core.vote import Roster
from models.heads import Species
from models.manifest import AVERAGE_PERSON, SHIPPED, ModelFolder
from models.metric import unit
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class Lookalike:
    pet: Pet
    distance: float


@dataclass(frozen=True, slots=True)
class Resemblance:
    portrait: Image.Image
    species: Species
    lookalikes: list[Lookalike]


@dataclass(frozen=True, slots=True)
class PetIndex:
    """A row for each picture, so a registered cat has several."""

    pets: list[Pet]
    vectors: list[Floats] | Floats

    def nearest(self, query: Floats, most: int, without: set[str]) -> list[Lookalike]:
        if not self.pets:
            return []
        distances = np.sqrt(np.maximum(2 - 2 * np.vecdot(self.vectors, query), 0))
        found: dict[str, Lookalike] = {}
        for row in np.argsort(distances, kind="stable"):
            pet = self.pets[row]
            if len(found) == most:
                break
            if pet.name not in without:
                found.setdefault(pet.id, Lookalike(pet, float(distances[row])))
        return list(found.values())


def _index_of_cats(cats: dict[str, CatVectors]) -> PetIndex:
    pets = [
        Pet(f"gallery/{name}", name, Species.CAT, head_id)
        for name, cat in cats.items()
        for head_id in cat.head_ids
    ]
    return PetIndex(pets, np.concatenate([cat.vectors for cat in cats.values()]) if cats else [])


class Lookalikes:
    """`looks` is the shipped model, whichever one `vision` names the cats with."""

    def __init__(
        self, vision: Vision, naming: Naming, looks: Vision, embeddings: Embeddings
    ) -> None:
        self._vision = vision
        self._naming = naming
        self._looks = looks
        self._embeddings = embeddings
        self._galleries = GalleryCache(embeddings, lambda cat: cat, _index_of_cats)
        self._catalogue_versions: list[tuple[int, int]] = []
        self._catalogue = PetIndex([], [])

    async def of_photo(self, gallery: str, file: bytes, most: int) -> Resemblance:
        """For the most prominent head."""
        portrait, species = await self._embeddings.worker.run(self._main_head, file)
        return await self._find(gallery, portrait, species, most)

    async def of_kept_head(self, gallery: str, head_id: int, most: int) -> Resemblance:
        async with self._embeddings.database.reading() as connection:
            head = await get_head(connection, gallery, head_id)
            jpegs = await load_jpegs(connection, [head.id])
        return await self._find(gallery, from_jpeg(jpegs[head.id]), Species.CAT, most)

    def _main_head(self, file: bytes) -> tuple[Image.Image, Species]:
        sight = self._vision.look(file)
        if not sight.heads:
            raise NoHeadError
        return sight.portrait(sight.heads[0]), sight.heads[0].species

    async def _find(
        self, gallery: str, portrait: Image.Image, species: Species, most: int
    ) -> Resemblance:
        roster = await self._naming.rosters.get(gallery)
        cats = await self._galleries.get(gallery)
        catalogue = await self._current_catalogue()

        def search() -> list[Lookalike]:
            query = self._looks.embedder.embed(portrait)
            itself = (
                self._own_names(portrait, query, roster, cats) if species is Species.CAT else set()
            )
            if species is Species.HUMAN:
                # To a network of cats all people look alike, and would all get the same few pets.
                query = unit(query - np.load(self._looks.model.path / AVERAGE_PERSON))
            found = cats.nearest(query, most, itself) + catalogue.nearest(query, most, set())
            return sorted(found, key=lambda lookalike: lookalike.distance)[:most]

        return Resemblance(portrait, species, await self._embeddings.worker.run(search))

    def _own_names(
        self, portrait: Image.Image, look: Floats, roster: Roster, cats: PetIndex
    ) -> set[str]:
        """The registered cats that this head is, or may be."""
        vector = look if self._vision is self._looks else self._vision.embedder.embed(portrait)
        (decision,) = roster.decide_each(self._vision.metric.place(vector[None]))
        copies = {
            found.pet.name
            for found in cats.nearest(look, 1, set())
            if found.distance <= self._looks.rules.near_copy
        }
        return copies | {candidate.name for candidate in decision.suggested}

    async def _current_catalogue(self) -> PetIndex:
        while True:
            async with self._embeddings.database.reading() as connection:
                versions = await catalogues.versions(connection)
                if versions == self._catalogue_versions:
                    return self._catalogue
                rows = await catalogues.pet_vectors(connection, self._embeddings.space)
            if missing := [pet.picture_id for pet, vector in rows if vector is None]:
                await self._embeddings.compute(missing)
            else:
                self._catalogue = PetIndex(
                    [pet for pet, _ in rows], np.array([vector for _, vector in rows])
                )
                self._catalogue_versions = versions


def set_up_lookalikes(
    vision: Vision, naming: Naming, for_naming: Embeddings
) -> tuple[Lookalikes, Catalogues]:
    # Look-alikes use the shipped model's naming vectors, so one set usually serves both.
    looks = vision if vision.model.path == SHIPPED else Vision(ModelFolder.open(SHIPPED))
    embeddings = replace(
        for_naming, space=Space("naming", looks.model.embedder_id), embed=looks.embed_stored
    )
    return Lookalikes(vision, naming, looks, embeddings), Catalogues(vision, embeddings)
