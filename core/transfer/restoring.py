"""Puts one exported cat back. It detects nothing, and leaves what the gallery has as it is."""

import time
from collections.abc import Sequence

from core import limits
from core.entities import Cat, Change
from core.errors import CatFullError, DamagedPhotoError, PhotoError
from core.galleries.embeddings import Embeddings
from core.galleries.registration import Added, AlreadyThere, Doubted, Outcome, Registration
from core.images.files import PhotoSource
from core.images.photos import JPEG_START, as_photo_errors, decode, to_jpeg
from core.names import clean_name
from core.recognition.doubts import RegisteredAs
from core.storage import galleries
from core.storage.database import Database
from core.storage.edit import Edit, editing
from core.storage.pictures import Space
from core.transfer.manifest import SavedCat, SavedPhoto
from core.worker import Worker
from models.portraits import LARGEST_SIDE, from_jpeg
from models.runtime import Floats

Portrait = tuple[bytes, Floats]
PLAIN_JPEG_FIELDS = {"jfif", "jfif_version", "jfif_unit", "jfif_density"}
# Noise at the highest quality takes less.
LARGEST_PORTRAIT_BYTES = 5 * LARGEST_SIDE**2


async def restore_cat(
    database: Database,
    worker: Worker,
    embeddings: Embeddings,
    change: Change,
    saved: SavedCat,
    sources: Sequence[PhotoSource],
) -> Registration:
    name = clean_name(saved.name)
    portraits = [
        await _load(worker, embeddings, source) for source in sources[: limits.PHOTOS_OF_CAT]
    ]
    async with editing(database, change) as edit:
        cat = await galleries.find_cat(edit.connection, edit.gallery, name)
        if cat is None:
            cat = await edit.add_cat(name, saved.registered_by)
            await edit.set_archived(cat, saved.is_archived)
        outcomes = [
            portrait
            if isinstance(portrait, PhotoError)
            else await _store(edit, cat, photo, portrait, embeddings.space)
            for photo, portrait in zip(saved.photos, portraits, strict=False)
        ]
        outcomes += [CatFullError()] * (len(sources) - len(outcomes))
        await edit.restore_sightings(
            cat, {digest: _not_in_future(seen_at) for digest, seen_at in saved.sightings.items()}
        )
    return Registration(cat.name, cat.photos + outcomes.count(Added()), outcomes)


async def _load(
    worker: Worker, embeddings: Embeddings, source: PhotoSource
) -> Portrait | PhotoError:
    try:
        jpeg = await worker.run(_as_portrait, await source())
    except PhotoError as error:
        return error.alone()
    return jpeg, await worker.run(embeddings.embed, jpeg)


def _as_portrait(file: bytes) -> bytes:
    """An untouched file keeps its bytes, which identify it. One that has gained Exif loses it."""
    photo = decode(file)
    width, height = photo.original_size
    if width != height or width > LARGEST_SIDE or len(file) > LARGEST_PORTRAIT_BYTES:
        raise DamagedPhotoError
    if file.startswith(JPEG_START):
        # `decode` forgives a file that is cut short, but what reads a stored portrait does not.
        with as_photo_errors():
            image = from_jpeg(file)
            image.load()
        if image.mode == "RGB" and image.info.keys() <= PLAIN_JPEG_FIELDS:
            return file
    return to_jpeg(photo.pixels)


async def _store(
    edit: Edit, cat: Cat, photo: SavedPhoto, portrait: Portrait, space: Space
) -> Outcome:
    jpeg, vector = portrait
    head = await galleries.keep_head(
        edit.connection,
        edit.gallery,
        jpeg,
        space,
        vector,
        photo.added_by,
        _not_in_future(photo.added_at),
    )
    if head.cat_name:
        return AlreadyThere() if head.cat_id == cat.id else Doubted(RegisteredAs(head.cat_name), {})
    grown = await galleries.get_cat(edit.connection, edit.gallery, cat.id)
    if grown.photos >= limits.PHOTOS_OF_CAT:
        return CatFullError()
    await edit.give(head, cat, is_confirmed=photo.is_confirmed)
    return Added()


def _not_in_future(moment: float) -> float:
    return min(moment, time.time())
