"""The files of a folder or a zip, by their paths within it. Nothing is unpacked onto the disk."""

import asyncio
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from core import limits
from core.errors import (
    BrokenManifestError,
    FileTooLargeError,
    ManifestTooLargeError,
    NotAZipError,
    SetupError,
    UnreadableFileError,
    ZipFault,
    ZipTooFullError,
    ZipUnpacksTooLargeError,
)
from core.images.files import (
    PhotoSource,
    files_in,
    is_clutter,
    is_photo_file,
    may_be_photo,
    source_of,
)
from core.transfer.manifest import MANIFEST

Files = dict[PurePosixPath, PhotoSource]
Entries = dict[PurePosixPath, zipfile.ZipInfo]

HAS_PASSWORD = 1 << 0
HAS_UTF8_NAME = 1 << 11
ENTRY_SIGNATURE = b"PK\x01\x02"
# Folders, and what a Mac adds to each file.
ENTRIES_A_PHOTO = 10
SMALL_MANIFEST_BYTES = 5_000_000
LONGEST_PATH = 1024
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


def is_zip(file: bytes) -> bool:
    return file.startswith(b"PK\x03\x04")


def files_of_folder(folder: Path) -> Files:
    return {
        PurePosixPath(*path.relative_to(folder).parts): (
            partial(_manifest_at, path) if path.name == MANIFEST else source_of(path)
        )
        for path in files_in(folder)
        if path.name == MANIFEST or is_photo_file(path)
    }


@contextmanager
def files_of_zip(path: Path) -> Iterator[Files]:
    try:
        archive = _open(path)
    except OSError as error:
        raise UnreadableFileError(error.strerror or "unknown cause") from error
    with archive:
        entries, size = dict(_wanted_entries(archive)), path.stat().st_size
        # Manifests are held in memory, and a true one is small beside its pictures.
        if _manifest_bytes(entries) > max(size, SMALL_MANIFEST_BYTES):
            raise BrokenManifestError
        yield _files(archive, entries, size)


def files_of_upload(file: bytes) -> Files:
    """For a zip from a chat, which must fit a small host's memory."""
    # Listing a million entries would itself take seconds and most of a small host's memory.
    if file.count(ENTRY_SIGNATURE) > ENTRIES_A_PHOTO * limits.PHOTOS_IN_CHAT_ZIP:
        raise ZipTooFullError
    archive = _open(io.BytesIO(file))
    most_files = 2 * limits.PHOTOS_IN_CHAT_ZIP
    found = list(islice(_wanted_entries(archive), most_files + 1))
    photos = sum(path.name != MANIFEST for path, _ in found)
    if len(found) > most_files or photos > limits.PHOTOS_IN_CHAT_ZIP:
        raise ZipTooFullError
    if _manifest_bytes(entries := dict(found)) > limits.CHAT_MANIFEST_BYTES:
        raise ManifestTooLargeError
    return _files(archive, entries, len(file))


def check_growth(unpacked: int, size: int) -> None:
    if unpacked > max(limits.ZIP_GROWTH * size, limits.SMALL_ZIP_UNPACKED_BYTES):
        raise ZipUnpacksTooLargeError


async def _manifest_at(path: Path) -> bytes:
    """A large gallery's is over the limit for a photo."""
    try:
        return await asyncio.to_thread(path.read_bytes)
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from error


def _open(source: Path | io.BytesIO) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except ZIP_FAULTS as error:
        raise NotAZipError from error


def _wanted_entries(archive: zipfile.ZipFile) -> Iterator[tuple[PurePosixPath, zipfile.ZipInfo]]:
    for entry in archive.infolist():
        path = _path_of(entry)
        if not path or any(map(is_clutter, path.parts)):
            continue
        if path.name == MANIFEST or may_be_photo(path.name, partial(_start, archive, entry)):
            yield path, entry


def _manifest_bytes(entries: Entries) -> int:
    return sum(entry.file_size for path, entry in entries.items() if path.name == MANIFEST)


def _files(archive: zipfile.ZipFile, entries: Entries, size: int) -> Files:
    check_growth(sum(entry.file_size for entry in entries.values()), size)
    return {
        path: partial(asyncio.to_thread, _read, archive, entries[path], path.name != MANIFEST)
        for path in sorted(entries)
    }


def _path_of(entry: zipfile.ZipInfo) -> PurePosixPath | None:
    """None for a folder."""
    name = entry.filename
    if len(name) > LONGEST_PATH:
        raise NotAZipError
    if not entry.flag_bits & HAS_UTF8_NAME:
        # A Mac writes UTF-8 without saying so, and `zipfile` then reads it as the DOS code page.
        as_utf8 = name.encode("cp437", "replace").decode(errors="replace")
        name = name if {"\ufffd", "?"} & (set(as_utf8) - set(name)) else as_utf8
    name = name.replace("\\", "/").lstrip("/")
    path = PurePosixPath(name)
    return path if path.name and not name.endswith("/") else None


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, is_photo: bool) -> bytes:
    if is_photo and entry.file_size > limits.PHOTO_BYTES:
        raise FileTooLargeError(limits.PHOTO_BYTES)
    return _start(archive, entry, entry.file_size + 1)


def _start(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> bytes:
    if entry.flag_bits & HAS_PASSWORD:
        raise UnreadableFileError(ZipFault.PASSWORD)
    # With any other method, `zipfile` unpacks without a bound before it looks at the size.
    if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise UnreadableFileError(ZipFault.COMPRESSION)
    try:
        with archive.open(entry) as stream:
            return stream.read(size)
    except (*ZIP_FAULTS, OSError) as error:
        raise UnreadableFileError(ZipFault.DAMAGED) from error
