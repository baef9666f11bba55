"""Puts the product's parts together, for any front end."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from core import limits
from core.galleries.cats import Galleries
from core.galleries.conversations import Conversations
from core.galleries.copies import Copies
from core.galleries.corrections import Corrections
from core.galleries.embeddings import Embeddings
from core.galleries.history import History
from core.galleries.naming import Naming
from core.galleries.registration import Registry
from core.galleries.sightings import Sightings
from core.galleries.strangers import Strangers
from core.lookalikes.catalogues.manager import Catalogues
from core.lookalikes.finder import Lookalikes
from core.progress import Track, unwatched
from core.recognition.vision import Vision
from core.storage import erasing
from core.storage.database import Database, open_database
from core.storage.engines import Backend
from core.storage.pictures import Space
from core.transfer.backup import Backups
from core.transfer.exporting import Exporter
from core.transfer.importing import Importer
from core.worker import Worker
from models.heads import Species
from models.lookalike import LookalikeModel
from models.portraits import from_jpeg
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class App:
    database: Database
    """For the queue, which commits a message together with what it changes."""
    worker: Worker
    vision: Vision
    naming: Naming
    registry: Registry
    lookalikes: Lookalikes
    catalogues: Catalogues
    corrections: Corrections
    sightings: Sightings
    galleries: Galleries
    history: History
    conversations: Conversations
    importer: Importer
    exporter: Exporter
    backups: Backups

    async def delete_expired(self) -> None:
        now, day = time.time(), limits.SECONDS_A_DAY
        async with self.database.erasing() as connection:
            await erasing.delete_expired(connection, now - limits.DAYS_KEPT * day)
            await erasing.erase_abandoned(connection, now - limits.DAYS_AFTER_REMOVAL * day)


@asynccontextmanager
async def open_app(
    backend: Backend, vision: Vision, track: Track = unwatched
) -> AsyncIterator[App]:
    # The worker sets up the allocator, before the database starts its threads.
    with closing(Worker()) as worker:
        async with open_database(backend) as database:
            yield _assemble(database, worker, vision, track)


def _assemble(database: Database, worker: Worker, vision: Vision, track: Track) -> App:
    model = LookalikeModel.beside(vision.model.path)

    def look_of(jpeg: bytes) -> Floats:
        return model.vector(from_jpeg(jpeg), Species.CAT)

    space = Space("naming", vision.model.embedder_id)
    embeddings = Embeddings(database, worker, space, vision.embed_stored, track)
    looks = Embeddings(database, worker, Space("lookalike", model.id), look_of, track)
    basics = database, worker, vision, embeddings
    naming, copies = Naming(*basics), Copies(*basics)
    registry = Registry(*basics, naming, copies)
    importer = Importer(database, worker, embeddings, registry, track)
    return App(
        database,
        worker,
        vision,
        naming,
        registry,
        Lookalikes(database, worker, vision, looks, naming, model),
        Catalogues(database, worker, vision, looks),
        Corrections(*basics, naming),
        Sightings(database, embeddings, copies, Strangers(*basics)),
        Galleries(database),
        History(database),
        Conversations(database),
        importer,
        Exporter(database),
        Backups(database, importer, track),
    )
