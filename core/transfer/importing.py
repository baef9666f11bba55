"""Fills a gallery from files: restores what a manifest lists, and registers the other photos."""

from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.entities import Change
from core.errors import (
    ArchivedError,
    GalleryFullError,
    NamelessPhotoError,
    NameTooLongError,
    NoNameError,
    NothingToImportError,
    SameFolderNameError,
    UnreadableFileError,
    WhichcatError,
    ZipFault,
)
from core.galleries.embeddings import Embeddings
from core.galleries.registration import Registration, Registry
from core.images.files import PhotoSource
from core.names import name_key
from core.permissions import GallerySettings
from core.progress import Track
from core.storage.database import Database
from core.storage.edit import editing
from core.transfer.layout import photos_by_cat, root_of_zip
from core.transfer.manifest import MANIFEST, SavedCat, read_manifest
from core.transfer.restoring import restore_cat
from core.transfer.sources import Files
from core.worker import Worker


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
            return await restore_cat(
                self._database, self._worker, self._embeddings, change, batch.saved, batch.sources
            )
        photos = self._track(batch.sources, "Registering")
        return await self._registry.register_within(change, batch.name, photos, force=force)
