"""Puts the product's parts together, for any front door."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path

from core import limits
from core.catalogues import Catalogues
from core.embeddings import Embeddings
from core.lookalikes import Lookalikes, set_up_lookalikes
from core.naming import Naming
from core.progress import Track, unwatched
from core.registration import Registry
from core.storage.conversations import delete_expired
from core.storage.database import Database, open_database
from core.storage.galleries import delete_unclaimed_heads
from core.storage.pictures import Space
from core.vision import Vision
from core.worker import Worker

SECONDS_A_DAY = 24 * 60 * 60


@dataclass(frozen=True, slots=True)
class App:
    database: Database
    worker: Worker
    vision: Vision
    naming: Naming
    registry: Registry
    lookalikes: Lookalikes
    catalogues: Catalogues

    async def delete_expired(self) -> None:
        before = time.time() - limits.DAYS_KEPT * SECONDS_A_DAY
        async with self.database.writing() as connection:
            await delete_unclaimed_heads(connection, before)
            await delete_expired(connection, before)


@asynccontextmanager
async def open_app(
    database_file: Path, vision: Vision, track: Track = unwatched
) -> AsyncIterator[App]:
    async with open_database(database_file) as database:
        with closing(Worker()) as worker:
            space = Space("naming", vision.model.embedder_id)
            embeddings = Embeddings(space, vision.embed_stored, database, worker, track)
            naming = Naming(vision, embeddings)
            registry = Registry(vision, naming, embeddings)
            lookalikes, catalogues = set_up_lookalikes(vision, naming, embeddings)
            yield App(database, worker, vision, naming, registry, lookalikes, catalogues)
