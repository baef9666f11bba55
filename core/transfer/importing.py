"""Fills a gallery from files: restores what a manifest lists, and registers the other photos."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from core import limits
from core.entities import Cat, Change
from core.errors import (
    ArchivedError,
    CatFullError,
    DamagedPhotoError,
    GalleryFullError,
    NamelessPhotoError,
    NameTooLongError,
    NoNameError,
    NothingToImportError,
    PhotoError,
    SameFolderNameError,
    UnreadableFileError,
    WhichcatError,
    ZipFault,
)
from core.galleries.embeddings import Embeddings
from core.galleries.registration import (
    Added,
    AlreadyThere,
    Doubted,
    Outcome,
    Registration,
    Registry,
)
from core.images.files import PhotoSource
from core.images.photos import JPEG_START, as_photo_errors, decode, to_jpeg
from core.names import clean_name, name_key
from core.permissions import GallerySettings
from core.progress import Track
from core.recognition.doubts import RegisteredAs
from core.storage import galleries
from core.storage.database import Database
from core.storage.edit import Edit, editing
from core.storage.pictures import Space
from core.transfer.layout import photos_by_cat, root_of_zip
from core.transfer.manifest import MANIFEST, SavedCat, SavedPhoto, read_manifest
from core.transfer.sources import Files
from core.worker import Worker
from models.portraits import LARGEST_SIDE, from_jpeg
from models.runtime import Floats

Portrait = tuple[bytes, Floats]
PLAIN_JPEG_FIELDS = {"jfif", "jfif_version", "jfif_unit", "jfif_density"}
# Noise at the highest quality takes less.
LARGEST_PORTRAIT_BYTES = 5 * LARGEST_SIDE**2


@dataclass(frozen=True, slots=True)
class Batch:
    """One cat's files."""

    name: str
    paths: list[PurePosixPath]
    sources: list[PhotoSource]
    saved: SavedCat | None = None
    problem: WhichcatError | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    batches: list[Batch]
    settings: GallerySettings | None
    """Of an export."""


async def plan_import(files: Files, *, is_zip: bool) -> Plan:
    unlisted = {path: source for path, source in files.items() if path.name != MANIFEST}
    root = root_of_zip(unlisted) if is_zip else PurePosixPath()
    batches, settings = [], None
    for path in files:
        if path.name == MANIFEST and (manifest := read_manifest(await files[path]())):
            root, settings = path.parent, manifest.settings
            for cat in manifest.cats:
                paths = [root / photo.file for photo in cat.photos]
                # Each file is taken once, however often it is listed.
                sources = [unlisted.pop(listed, _missing) for listed in paths]
                batches.append(Batch(cat.name, paths, sources, cat))
    names_of_folders = {path.parent: batch.name for batch in batches for path in batch.paths[:1]}
    batches += _batches_of_photos(unlisted, root, names_of_folders)
    if not any(batch.name for batch in batches):
        raise NothingToImportError
    return Plan(batches, settings)


async def _missing() -> bytes:
    raise UnreadableFileError(ZipFault.MISSING)


def _batches_of_photos(
    paths: Files, root: PurePosixPath, names_of_folders: dict[PurePosixPath, str]
) -> list[Batch]:
    cats, nameless = photos_by_cat([path for path in paths if path.is_relative_to(root)], root)
    nameless += [path for path in paths if not path.is_relative_to(root)]
    spellings = Counter(map(name_key, cats))
    return [
        Batch(
            names_of_folders.get(root / name, name),
            photos,
            [paths[photo] for photo in photos],
            problem=SameFolderNameError() if spellings[name_key(name)] > 1 else None,
        )
        for name, photos in cats.items()
    ] + [Batch("", [path], [], problem=NamelessPhotoError()) for path in nameless]


@dataclass(frozen=True, slots=True)
class Importer:
    _database: Database
    _worker: Worker
    _embeddings: Embeddings
    _registry: Registry
    _track: Track

    async def run(
        self, plan: Plan, change: Change, *, force: bool = False
    ) -> AsyncIterator[tuple[Batch, Registration | WhichcatError]]:
        """Commits cat by cat, so that a repeat goes on where an interrupted import stopped."""
        # Anyone can write a manifest, so its settings count only from an admin.
        if plan.settings and change.actor.is_admin:
            async with editing(self._database, change) as edit:
                await edit.set_settings(plan.settings)
        for batch in self._track(plan.batches, "Importing cats"):
            result: Registration | WhichcatError
            try:
                result = batch.problem or await self._add(batch, change, force)
            except (NoNameError, NameTooLongError, ArchivedError, GalleryFullError) as error:
                result = error.alone()
            yield batch, result

    async def _add(self, batch: Batch, change: Change, force: bool) -> Registration:
        if batch.saved:
            return await self._restore(change, batch.saved, batch.sources)
        photos = self._track(batch.sources, "Registering")
        return await self._registry.register_within(change, batch.name, photos, force=force)

    async def _restore(
        self, change: Change, saved: SavedCat, sources: Sequence[PhotoSource]
    ) -> Registration:
        """Detects nothing, and leaves what the gallery has as it is."""
        name = clean_name(saved.name)
        portraits = [await self._load(source) for source in sources[: limits.PHOTOS_OF_CAT]]
        async with editing(self._database, change) as edit:
            cat = await galleries.find_cat(edit.connection, edit.gallery, name)
            if cat is None:
                cat = await edit.add_cat(name, saved.registered_by)
                await edit.set_archived(cat, saved.is_archived)
            outcomes = [
                portrait
                if isinstance(portrait, PhotoError)
                else await _store(edit, cat, photo, portrait, self._embeddings.space)
                for photo, portrait in zip(saved.photos, portraits, strict=False)
            ]
            outcomes += [CatFullError()] * (len(sources) - len(outcomes))
            await edit.restore_sightings(
                cat,
                {digest: _not_in_future(seen_at) for digest, seen_at in saved.sightings.items()},
            )
        return Registration(cat.name, cat.photos + outcomes.count(Added()), outcomes)

    async def _load(self, source: PhotoSource) -> Portrait | PhotoError:
        try:
            jpeg = await self._worker.run(_as_portrait, await source())
        except PhotoError as error:
            return error.alone()
        return jpeg, await self._worker.run(self._embeddings.embed, jpeg)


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
