"""Fills a gallery from files: restores what a manifest lists, and registers the other photos."""

from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from core.embeddings import Embeddings
from core.errors import (
    ArchivedError,
    GalleryFullError,
    NamelessPhotoError,
    NameTooLongError,
    NoNameError,
    NothingToImportError,
    SameFolderNameError,
    WhichcatError,
)
from core.names import name_key
from core.registration import Registration, Registry
from core.storage.changes import Change
from core.storage.edit import editing
from core.transfer.layout import photos_by_cat, root_of_zip
from core.transfer.manifest import MANIFEST, Manifest, SavedCat, read_manifest
from core.transfer.restoring import restore_cat
from core.transfer.sources import Files


@dataclass(frozen=True, slots=True)
class Batch:
    """One cat's files."""

    name: str
    paths: list[PurePosixPath]
    saved: SavedCat | None = None
    problem: WhichcatError | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    files: Files
    batches: list[Batch] = field(default_factory=list)
    manifests: list[Manifest] = field(default_factory=list)


async def plan_import(files: Files, *, is_zip: bool) -> Plan:
    plan = Plan(files)
    unlisted = {path: None for path in files if path.name != MANIFEST}
    root = root_of_zip(unlisted) if is_zip else PurePosixPath()
    names_of_folders: dict[PurePosixPath, str] = {}
    for path in files:
        if path.name == MANIFEST and (manifest := read_manifest(await files[path]())):
            plan.manifests.append(manifest)
            root = path.parent
            for cat in manifest.cats:
                paths = [path.parent / photo.file for photo in cat.photos]
                plan.batches.append(Batch(cat.name, paths, cat))
                for listed in paths:
                    unlisted.pop(listed, None)
                    names_of_folders[listed.parent] = cat.name
    plan.batches.extend(_batches_of_photos(list(unlisted), root, names_of_folders))
    if not plan.manifests and all(not batch.name for batch in plan.batches):
        raise NothingToImportError
    return plan


def _batches_of_photos(
    paths: list[PurePosixPath], root: PurePosixPath, names_of_folders: dict[PurePosixPath, str]
) -> list[Batch]:
    cats, nameless = photos_by_cat([path for path in paths if path.is_relative_to(root)], root)
    nameless += [path for path in paths if not path.is_relative_to(root)]
    spellings = Counter(map(name_key, cats))
    return [
        Batch(
            names_of_folders.get(root / name, name),
            photos,
            problem=SameFolderNameError() if spellings[name_key(name)] > 1 else None,
        )
        for name, photos in cats.items()
    ] + [Batch("", [path], problem=NamelessPhotoError()) for path in nameless]


class Importer:
    def __init__(self, registry: Registry, embeddings: Embeddings) -> None:
        self._registry = registry
        self._embeddings = embeddings

    async def run(
        self, plan: Plan, change: Change, *, force: bool = False
    ) -> AsyncIterator[tuple[Batch, Registration | WhichcatError]]:
        """Commits cat by cat, so that a repeat goes on where an interrupted import stopped."""
        # Anyone can write a manifest, so its settings count only from an admin.
        if plan.manifests and change.actor.is_admin:
            async with editing(self._embeddings.database, change) as edit:
                await edit.set_settings(plan.manifests[0].settings)
        for batch in self._embeddings.track(plan.batches, "Importing cats"):
            result: Registration | WhichcatError
            try:
                result = batch.problem or await self._add(plan.files, batch, change, force)
            except (NoNameError, NameTooLongError, ArchivedError, GalleryFullError) as error:
                result = error.alone()
            yield batch, result

    async def _add(self, files: Files, batch: Batch, change: Change, force: bool) -> Registration:
        if batch.saved:
            sources = [files.get(path) for path in batch.paths]
            return await restore_cat(self._embeddings, change, batch.saved, sources)
        photos = (files[path] for path in self._embeddings.track(batch.paths, "Registering"))
        return await self._registry.register_within(change, batch.name, photos, force=force)
