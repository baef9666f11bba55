"""Saves a gallery as zips: a folder of pictures for each cat, and a manifest."""

import asyncio
import re
import zipfile
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from core import limits
from core.errors import NothingToExportError
from core.images.files import is_clutter
from core.names import name_key
from core.permissions import GallerySettings
from core.storage.database import Database
from core.storage.galleries import settings_of
from core.storage.pictures import load_jpegs
from core.storage.snapshot import CatRecord, PhotoRecord, cat_records
from core.transfer.manifest import MANIFEST, SavedCat, SavedPhoto, manifest_file

NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
FOLDER_NAME_BYTES = 200
PICTURES_AT_ONCE = 30
# Upper bounds.
HEADER_BYTES_A_PHOTO = 500
MANIFEST_BYTES_A_PHOTO = 1_000
MANIFEST_BYTES_A_SIGHTING = 100


@dataclass(slots=True)
class _Share:
    """The photos of one cat that are in one part, by file name."""

    record: CatRecord
    has_sightings: bool
    photos: dict[str, PhotoRecord] = field(default_factory=dict)


@dataclass(slots=True)
class Part:
    """Can be imported alone, and in any order with the others."""

    settings: GallerySettings
    shares: list[_Share] = field(default_factory=list)
    photos: int = 0
    picture_bytes: int = HEADER_BYTES_A_PHOTO
    manifest_bytes: int = MANIFEST_BYTES_A_PHOTO

    def has_room(self, picture_bytes: int, manifest_bytes: int, part_bytes: int) -> bool:
        manifest_bytes += self.manifest_bytes
        return (
            self.photos < limits.PHOTOS_IN_CHAT_ZIP
            and manifest_bytes <= limits.CHAT_MANIFEST_BYTES
            and manifest_bytes + self.picture_bytes + picture_bytes <= part_bytes
        )


class Exporter:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def plan(self, gallery: str, part_bytes: int | None = None) -> list[Part]:
        """With a size, each part is one that a chat can carry and import. Without, there is one."""
        async with self._database.reading() as connection:
            settings = await settings_of(connection, gallery)
            records = await cat_records(connection, gallery)
        if not records:
            raise NothingToExportError
        parts = [part := Part(settings)]
        folders = folder_names([record.cat.name for record in records])
        for record, folder in zip(records, folders, strict=True):
            for number, photo in enumerate(record.photos, 1):
                sightings = len(record.sightings) if number == 1 else 0
                stored = photo.size + HEADER_BYTES_A_PHOTO
                listed = MANIFEST_BYTES_A_PHOTO + sightings * MANIFEST_BYTES_A_SIGHTING
                if part_bytes and part.photos and not part.has_room(stored, listed, part_bytes):
                    parts.append(part := Part(settings))
                if number == 1 or not part.shares:
                    part.shares.append(_Share(record, has_sightings=number == 1))
                part.shares[-1].photos[f"{folder}/{number:03}.jpg"] = photo
                part.photos += 1
                part.picture_bytes += stored
                part.manifest_bytes += listed
        return parts

    async def write(self, part: Part, file: BinaryIO) -> None:
        photos = (named for share in part.shares for named in share.photos.items())
        with zipfile.ZipFile(file, "w") as archive:
            while some := dict(islice(photos, PICTURES_AT_ONCE)):
                async with self._database.reading() as connection:
                    jpegs = await load_jpegs(connection, [photo.id for photo in some.values()])
                # Someone may have had their photos deleted since the plan was made.
                files = {name: jpegs[photo.id] for name, photo in some.items() if photo.id in jpegs}
                await asyncio.to_thread(_add_files, archive, files)
            written = set(archive.namelist())
            cats = (_saved(share, written) for share in part.shares)
            archive.writestr(MANIFEST, manifest_file(part.settings, cats))


def folder_names(names: list[str]) -> list[str]:
    """Valid and different on every file system. The manifest has the true names."""
    folders: dict[str, str] = {}
    last_number: dict[str, int] = {}
    for name in names:
        short = name.encode()[:FOLDER_NAME_BYTES].decode(errors="ignore")
        safe = NOT_IN_FILE_NAMES.sub("_", short)
        if is_clutter(safe) or WINDOWS_DEVICE.fullmatch(safe) or name_key(safe) == MANIFEST:
            safe = f"_{safe}"
        folder = safe
        while name_key(folder) in folders:
            last_number[safe] = last_number.get(safe, 1) + 1
            folder = f"{safe} ({last_number[safe]})"
        folders[name_key(folder)] = folder
    return list(folders.values())


def _add_files(archive: zipfile.ZipFile, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        archive.writestr(name, content)


def _saved(share: _Share, written: set[str]) -> SavedCat:
    cat = share.record.cat
    return SavedCat(
        name=cat.name,
        registered_by=cat.registered_by,
        is_archived=cat.is_archived,
        photos=[
            SavedPhoto(
                file=file,
                added_by=photo.added_by,
                added_at=photo.added_at,
                is_confirmed=photo.is_confirmed,
            )
            for file, photo in share.photos.items()
            if file in written
        ],
        sightings=share.record.sightings if share.has_sightings else {},
    )
