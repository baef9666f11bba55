"""Photos on disk."""

import mimetypes
import os
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

from core import limits
from core.errors import FileTooLargeError, SetupError, UnreadableFileError

PhotoSource = Callable[[], Awaitable[bytes]]
"""Fetches a photo when its turn comes, so that waiting photos take no memory."""

SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "icon\r"}
SIDECAR_SUFFIXES = {".aae", ".xmp"}
SIGNATURE_BYTES = 12
PHOTO_START = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|BM....\0{4}|RIFF....WEBP|II\*\0|MM\0\*"
    rb"|....ftyp(hei|hev|mif1|avi[fs])",
    re.DOTALL,
)


def read_photo(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.PHOTO_BYTES:
            raise FileTooLargeError(limits.PHOTO_BYTES)
        with path.open("rb") as file:
            # A pipe or a device has no size to check.
            return file.read(None if path.is_file() else limits.PHOTO_BYTES + 1)
    except OSError as error:
        raise UnreadableFileError(error.strerror or "unknown cause") from error


def source_of(path: Path) -> PhotoSource:
    async def read() -> bytes:
        return read_photo(path)

    return read


def is_clutter(name: str) -> bool:
    """Whether an operating system, not a person, put this file or folder here."""
    return name.startswith(".") or name.lower() in SYSTEM_FILES


def may_be_photo(name: str, read_start: Callable[[int], bytes]) -> bool:
    """Only decoding can tell, but notes and videos among photos are not worth an error."""
    kind, _ = mimetypes.guess_type(Path(name).with_stem("file").name)
    is_sidecar = Path(name).suffix.lower() in SIDECAR_SUFFIXES
    if not is_sidecar and (kind is None or kind.startswith("image/")):
        return True
    try:
        return PHOTO_START.match(read_start(SIGNATURE_BYTES)) is not None
    except (OSError, UnreadableFileError):
        return False


def is_photo_file(path: Path) -> bool:
    def read_start(size: int) -> bytes:
        with path.open("rb") as file:
            return file.read(size)

    return may_be_photo(path.name, read_start)


def files_in(folder: Path) -> list[Path]:
    """At any depth, in a fixed order."""
    return [
        found
        for path in _entries(folder)
        for found in (files_in(path) if path.is_dir() else [path])
    ]


def photos_in(folder: Path) -> list[Path]:
    return [path for path in files_in(folder) if is_photo_file(path)]


def photos_by_animal(folder: Path) -> dict[str, list[Path]]:
    animals = {path.name: photos_in(path) for path in _entries(folder) if path.is_dir()}
    if not any(animals.values()):
        raise SetupError(
            f"{folder} has no subfolder with photos. Make one for each animal, named after it."
        )
    return animals


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if _is_content(path))
    except OSError as error:
        raise SetupError(f"The folder {folder} can't be read: {error.strerror}.") from error


def _is_content(path: Path) -> bool:
    """Reading a pipe would wait for ever, and a link to a folder above would repeat its files."""
    if is_clutter(path.name) or path.is_fifo():
        return False
    return not (path.is_symlink() and path.parent.resolve().is_relative_to(os.path.realpath(path)))
