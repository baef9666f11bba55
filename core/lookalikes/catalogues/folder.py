"""A folder of pets' photos, with an optional pets.csv."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import SetupError
from core.images.files import photos_in, source_of
from core.lookalikes.catalogues.sheet import SHEET, rows_for
from core.lookalikes.catalogues.source import Listing, Warn, tidy_details
from core.progress import Track
from core.storage.catalogues import Origin
from core.transfer.layout import name_in

ONLY_A_SPECIES = re.compile(r"(cat|dog|pet)[\d\s_.()-]*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Folder:
    path: Path

    @property
    def origin(self) -> Origin:
        return Origin(_as_text(self.path.resolve()))

    @asynccontextmanager
    async def open(self, track: Track, warn: Warn) -> AsyncIterator[list[Listing]]:
        photos = {
            _as_text(path.relative_to(self.path)): path
            for path in photos_in(self.path)
            if path.name.lower() != SHEET
        }
        if not photos:
            raise SetupError(f"{self.path} has no photos in it.")
        names = {key: name_from_path(Path(key)) for key in photos}
        rows = rows_for(self.path, names, warn)
        listings = []
        for key, path in photos.items():
            row = rows.get(key, {})
            details = tidy_details(
                row.get("name", names[key]), row.get("breed"), row.get("shelter"), row.get("link")
            )
            listings.append(Listing(key, _version(path), str(path), source_of(path), details))
        yield listings


def name_from_path(path: Path) -> str:
    """`Luna_2.jpg` and `Luna/IMG_0412.jpg` both show Luna."""
    name = None if ONLY_A_SPECIES.fullmatch(path.stem) else name_in(path)
    return name.replace("_", " ") if name else path.parent.name or path.stem


def _version(photo: Path) -> str:
    # A file that can't be looked at is reported when its turn comes to be read.
    with suppress(OSError):
        status = photo.stat()
        return f"{status.st_size}-{status.st_mtime_ns}"
    return ""


def _as_text(path: Path) -> str:
    # A file name need not be valid Unicode, but the database's text must be.
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
