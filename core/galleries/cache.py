"""Galleries in memory, kept in step with the database through their revisions."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sized
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from sqlalchemy.ext.asyncio import AsyncConnection

from core.galleries.embeddings import Embeddings
from core.storage.database import Database
from core.storage.galleries import (
    IS_PRESENT,
    changed_cats,
    count_cats,
    head_vectors,
    version_of,
)
from core.worker import Worker
from models.runtime import Floats

MOST_CACHED_VECTORS = 30_000
# A large gallery loads in parts, which bounds its memory and lets other chats' photos in between.
CATS_AT_ONCE = 50

Summary = TypeVar("Summary", bound=Sized)
Index = TypeVar("Index")


@dataclass(frozen=True, slots=True)
class CatVectors:
    """A cat's heads, oldest first."""

    head_ids: list[int]
    vectors: Floats

    def __len__(self) -> int:
        return len(self.head_ids)


@dataclass(slots=True)
class _Entry(Generic[Summary, Index]):
    """At its revision, each voting cat is either summarised or waiting to be."""

    gallery_id: int
    revision: int = -1
    cats: dict[int, tuple[str, Summary]] = field(default_factory=dict)
    waiting: dict[int, str] = field(default_factory=dict)
    index: Index | None = None
    weight: int = 1

    async def advance(self, connection: AsyncConnection, revision: int) -> None:
        changed = await changed_cats(connection, self.gallery_id, self.revision)
        voting = await count_cats(connection, self.gallery_id, IS_PRESENT)
        for cat, name in changed.items():
            self.waiting.pop(cat, None)
            if cat in self.cats:
                self.weight -= len(self.cats.pop(cat)[1])
            if name:
                self.waiting[cat] = name
        # A forgotten cat that has expired since leaves no row to report it.
        if revision < self.revision or len(self.cats) + len(self.waiting) != voting:
            everyone = await changed_cats(connection, self.gallery_id, -1)
            self.cats, self.weight = {}, 1
            self.waiting = {cat: name for cat, name in everyone.items() if name}
        self.revision, self.index = revision, None

    def add(self, cat: int, summary: Summary) -> None:
        self.cats[cat] = self.waiting.pop(cat), summary
        self.weight += len(summary)


class GalleryCache(Generic[Summary, Index]):
    """`summarise` runs again only for the cats that changed; `index` combines the summaries.

    A summary's length is the number of vectors that it holds.
    """

    def __init__(
        self,
        database: Database,
        worker: Worker,
        embeddings: Embeddings,
        summarise: Callable[[list[CatVectors]], list[Summary]],
        index: Callable[[dict[str, Summary]], Index],
    ) -> None:
        self._database, self._worker = database, worker
        self._embeddings = embeddings
        self._summarise = summarise
        self._index = index
        self._entries: OrderedDict[int, _Entry[Summary, Index]] = OrderedDict()
        self._weight = 0
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def get(self, key: str) -> Index:
        async with self._database.reading() as connection:
            gallery_id, revision = await version_of(connection, key)
        cached = self._entries.get(gallery_id)
        if cached and cached.revision == revision and cached.index is not None:
            self._entries.move_to_end(gallery_id)
            return cached.index
        # An entry is out of the cache while it changes, so an error leaves none half done.
        async with self._turns.setdefault(key, asyncio.Lock()):
            entry = await self._step(key, None)
            while entry.index is None:
                entry = await self._step(key, entry)
            self._remember(entry)
            return entry.index

    async def _step(self, key: str, entry: _Entry[Summary, Index] | None) -> _Entry[Summary, Index]:
        async with self._database.reading() as connection:
            gallery_id, revision = await version_of(connection, key)
            if entry is None or entry.gallery_id != gallery_id:
                entry = self._take(gallery_id)
            if entry.revision != revision:
                await entry.advance(connection, revision)
            cats = list(islice(entry.waiting, CATS_AT_ONCE))
            found, missing = await head_vectors(connection, cats, self._embeddings.space)
        if missing:
            await self._embeddings.compute(missing)
        elif entry.index is None:
            await self._worker.run(self._work_on, entry, found)
        return entry

    def _work_on(self, entry: _Entry[Summary, Index], cats: dict[int, dict[int, Floats]]) -> None:
        each = [CatVectors(list(heads), np.stack(list(heads.values()))) for heads in cats.values()]
        for cat, summary in zip(cats, self._summarise(each), strict=True):
            entry.add(cat, summary)
        if not entry.waiting:
            entry.index = self._index(dict(entry.cats[cat] for cat in sorted(entry.cats)))

    def _take(self, gallery_id: int) -> _Entry[Summary, Index]:
        if entry := self._entries.pop(gallery_id, None):
            self._weight -= entry.weight
        return entry or _Entry(gallery_id)

    def _remember(self, entry: _Entry[Summary, Index]) -> None:
        self._take(entry.gallery_id)
        self._entries[entry.gallery_id] = entry
        self._weight += entry.weight
        while self._weight > MOST_CACHED_VECTORS and len(self._entries) > 1:
            self._take(next(iter(self._entries)))
