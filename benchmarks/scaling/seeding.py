"""Databases and photos of any size."""

import hashlib
from collections import defaultdict
from contextlib import AbstractAsyncContextManager
from itertools import count

import numpy as np
from sqlalchemy import insert

from core.app import App, open_app
from core.images.photos import to_jpeg
from core.recognition.vision import Vision
from core.storage.engines.urls import backend_at
from core.storage.pictures import STORED_FLOAT
from core.storage.tables import cats, galleries, heads, pictures, vectors
from models.manifest import SHIPPED, ModelFolder
from models.metric import unit
from tests.photos import chelsea, chelsea_image, encoded

PHOTOS_OF_CAT = 3


def app_at(url: str) -> AbstractAsyncContextManager[App]:
    return open_app(backend_at(url), Vision(ModelFolder.open(SHIPPED)))


def photo(number: int) -> bytes:
    image = chelsea_image()
    corner = number % 40, number // 40 % 40
    return encoded(image.crop((*corner, image.width - number // 1600, image.height)))


async def seed(app: App, keys: list[str], cats_each: int, *, real_pictures: bool = False) -> None:
    """Straight into the tables of an empty database, which is many times quicker."""
    sight = app.vision.look(chelsea())
    portrait = to_jpeg(sight.portrait(sight.cats()[0])) if real_pictures else b""
    dice, width = np.random.default_rng(0), app.vision.metric.background.shape[1]
    space = {"purpose": "naming", "model": app.vision.model.embedder_id}
    rows, cat_ids, head_ids = defaultdict(list), count(1), count(1)
    for gallery, key in enumerate(keys, 1):
        rows[galleries].append({"id": gallery, "key": key, "revision": 1})
        for cat in (next(cat_ids) for _ in range(cats_each)):
            name = {"name": f"cat {cat}", "name_key": f"cat {cat}"}
            rows[cats].append({"id": cat, "gallery_id": gallery, "revision": 1, **name})
            look = dice.normal(size=width) + dice.normal(size=(PHOTOS_OF_CAT, width)) / 2
            for vector in unit(look).astype(STORED_FLOAT):
                head = next(head_ids)
                # Decoders ignore what follows a JPEG's end.
                jpeg = portrait + b"%d" % head
                digest = hashlib.sha256(jpeg).hexdigest()
                rows[pictures].append({"id": head, "jpeg": jpeg})
                rows[vectors].append({"picture_id": head, "numbers": vector.tobytes(), **space})
                rows[heads].append(
                    {"picture_id": head, "gallery_id": gallery, "cat_id": cat, "digest": digest}
                )
    async with app.database.writing() as connection:
        for table, its_rows in rows.items():
            await connection.execute(insert(table), its_rows)
            if (column := table.autoincrement_column) is not None:
                await app.database.backend.number_after(connection, column, len(its_rows))
        if connection.dialect.name == "postgresql":
            # As the server soon would by itself.
            await connection.exec_driver_sql("ANALYZE")
