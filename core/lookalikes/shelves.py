"""Exact search by Euclidean distance, among a gallery's cats and among the catalogues' pets."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.entities import Details, Pet
from core.galleries.cache import CatVectors
from core.galleries.embeddings import Embeddings
from core.storage import catalogues
from core.storage.database import Database
from core.storage.pictures import as_vector
from models.heads import Species
from models.runtime import Floats

PETS = (Species.CAT, Species.DOG)


class Hit(NamedTuple):
    distance: float
    picture_id: int


class PetIndex:
    def __init__(self, picture_ids: NDArray[np.int64], vectors: Floats) -> None:
        self._picture_ids = picture_ids
        self._vectors = vectors
        self._half_squares = np.vecdot(vectors, vectors) / 2

    def __len__(self) -> int:
        return len(self._picture_ids)

    def nearest(self, query: Floats, most: int) -> list[Hit]:
        if not len(self):
            return []
        # These rise with the distance, and need no copy of the vectors.
        scores = self._half_squares - np.vecdot(self._vectors, query)
        last = min(most, len(self)) - 1
        # Every tie with the last place is kept, so that a longer list begins with a shorter one.
        rows = np.flatnonzero(scores <= np.partition(scores, last)[last])
        distances = np.linalg.norm(self._vectors[rows] - query, axis=1)
        return sorted(map(Hit, distances.tolist(), self._picture_ids[rows].tolist()))[:most]


@dataclass(frozen=True, slots=True)
class Query:
    vector: Floats
    most: int
    species: Collection[Species]
    own_names: Collection[str]
    """The registered cats that the head is, or may be."""


class GalleryShelf:
    """One chat's cats. Each comes with whichever of its photos is closest."""

    def __init__(self, cats: Mapping[str, CatVectors]) -> None:
        self._names = {head: name for name, cat in cats.items() for head in cat.head_ids}
        self._most_photos = max((len(cat.head_ids) for cat in cats.values()), default=0)
        vectors = [cat.vectors for cat in cats.values()] or [np.zeros((0, 0), np.float32)]
        self._index = PetIndex(np.array(list(self._names)), np.concatenate(vectors))

    def nearest(self, query: Query) -> list[Hit]:
        best: dict[str, Hit] = {}
        if Species.CAT in query.species:
            enough = (query.most + len(query.own_names)) * self._most_photos
            for hit in self._index.nearest(query.vector, enough):
                best.setdefault(self._names[hit.picture_id], hit)
        return [hit for name, hit in best.items() if name not in query.own_names]

    def pets(self, pictures: Sequence[int]) -> dict[int, Pet]:
        return {
            picture: Pet(f"gallery/{name}", Species.CAT, picture, Details(name))
            for picture in pictures
            if (name := self._names.get(picture))
        }


class CatalogueShelf:
    """Every catalogue's pets. Only their vectors are held in memory."""

    def __init__(self, database: Database, embeddings: Embeddings) -> None:
        self._database = database
        self._embeddings = embeddings
        self._versions: list[tuple[int, int]] = []
        self._indexes: dict[Species, PetIndex] = {}
        self._loading = asyncio.Lock()

    def nearest(self, query: Query) -> list[Hit]:
        """The best of each species, in no order."""
        return [
            hit
            for species, index in self._indexes.items()
            if species in query.species
            for hit in index.nearest(query.vector, query.most)
        ]

    async def catch_up(self) -> None:
        """Another process may have changed the catalogues."""
        async with self._loading:
            while missing := await self._load():
                await self._embeddings.compute(missing)

    async def _load(self) -> list[int]:
        """Gives the pictures that must be embedded first."""
        space = self._embeddings.space
        async with self._database.reading() as connection:
            versions = await catalogues.versions(connection)
            if versions == self._versions:
                return []
            if missing := await catalogues.pictures_without_vector(connection, space):
                return missing
            indexes = {}
            for species in PETS:
                ids: list[int] = []
                numbers = bytearray()
                async for rows in catalogues.pet_vectors(connection, space, species):
                    ids += (row.picture_id for row in rows)
                    numbers += b"".join(row.numbers for row in rows)
                if ids:
                    vectors = as_vector(bytes(numbers)).reshape(len(ids), -1)
                    indexes[species] = PetIndex(np.array(ids), vectors)
        self._versions, self._indexes = versions, indexes
        return []
