"""Galleries in memory, kept in step with the database through their revisions."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from core.embeddings import Embeddings
from core.storage.galleries import cat_names, head_vectors, version_of
from models.runtime import Floats

MOST_CACHED_CATS = 10_000

Summary = TypeVar("Summary")
Index = TypeVar("Index")


@dataclass(frozen=True, slots=True)
class CatVectors:
    """A cat's heads, oldest first."""

    head_ids: list[int]
    vectors: Floats


@dataclass(frozen=True, slots=True)
class _Entry(Generic[Summary, Index]):
    revision: int
    summaries: dict[int, Summary]
    index: Index

    @property
    def weight(self) -> int:
        return len(self.summaries) + 1


class GalleryCache(Generic[Summary, Index]):
    """`summarise` runs again only for a cat that changed; `index` combines the summaries."""

    def __init__(
        self,
        embeddings: Embeddings,
        summarise: Callable[[CatVectors], Summary],
        index: Callable[[dict[str, Summary]], Index],
    ) -> None:
        self._embeddings = embeddings
        self._summarise = summarise
        self._index = index
        self._entries: OrderedDict[int, _Entry[Summary, Index]] = OrderedDict()
        self._weight = 0

    async def get(self, key: str) -> Index:
        while True:
            async with self._embeddings.database.reading() as connection:
                gallery_id, revision = await version_of(connection, key)
                known = self._entries.get(gallery_id)
                if known and known.revision == revision:
                    self._entries.move_to_end(gallery_id)
                    return known.index
                names = await cat_names(connection, gallery_id)
                since = known.revision if known and known.revision < revision else -1
                heads = await head_vectors(connection, gallery_id, self._embeddings.space, since)
            missing = [head.head_id for head in heads if head.vector is None]
            if not missing:
                break
            await self._embeddings.compute(missing)

        changed: dict[int, dict[int, Floats]] = defaultdict(dict)
        for head in heads:
            if head.vector is not None:
                changed[head.cat_id][head.head_id] = head.vector

        def rebuild() -> _Entry[Summary, Index]:
            summaries = (known.summaries if known else {}) | {
                cat: self._summarise(CatVectors(list(found), np.stack(list(found.values()))))
                for cat, found in changed.items()
            }
            current = {cat: summaries[cat] for cat in names}
            return _Entry(
                revision, current, self._index({names[cat]: current[cat] for cat in names})
            )

        entry = await self._embeddings.worker.run(rebuild)
        self._remember(gallery_id, entry)
        return entry.index

    def _remember(self, gallery_id: int, entry: _Entry[Summary, Index]) -> None:
        if replaced := self._entries.pop(gallery_id, None):
            self._weight -= replaced.weight
        self._entries[gallery_id] = entry
        self._weight += entry.weight
        while self._weight > MOST_CACHED_CATS:
            self._weight -= self._entries.popitem(last=False)[1].weight
