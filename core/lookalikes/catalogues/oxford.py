"""The Oxford-IIIT Pet photos. They are read from inside their archive, which is never unpacked."""

import asyncio
import re
import tarfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from platformdirs import user_cache_path

from core import limits
from core.errors import SetupError
from core.lookalikes.catalogues.downloads import Archive, download
from core.lookalikes.catalogues.source import Listing, Warn, tidy_details
from core.progress import Track
from core.storage.catalogues import Origin
from models.heads import Species

NAME = "oxford"
CREDIT = "Photos: Oxford-IIIT Pet (Parkhi, Vedaldi, Zisserman and Jawahar, 2012), CC BY-SA 4.0"
# The checksum is the one that torchvision's loader for this set holds.
IMAGES = Archive(
    "https://www.robots.ox.ac.uk/~vgg/data/pets/data/images.tar.gz",
    791_918_971,
    "5c4f3ee8e5d25df40f4fd59a7f44e54c",
)
PHOTO = re.compile(r"images/(?P<file>(?P<breed>[A-Za-z_]+)_(?P<number>[0-9]+)\.jpg)")


def archive_file() -> Path:
    return user_cache_path("whichcat", appauthor=False) / "oxford-images.tar.gz"


@dataclass(frozen=True, slots=True)
class Oxford:
    limit: int | None = None

    @property
    def origin(self) -> Origin:
        return Origin(NAME, CREDIT)

    @asynccontextmanager
    async def open(self, track: Track, warn: Warn) -> AsyncIterator[list[Listing]]:
        await download(IMAGES, archive_file(), track)
        with tarfile.open(archive_file(), "r:gz") as archive:
            photos = [
                (member, name)
                for member in await asyncio.to_thread(archive.getmembers)
                if member.isfile() and (name := PHOTO.fullmatch(member.name))
            ]
            if not photos:
                raise SetupError(f"{IMAGES.url} has no photos of pets in it.")
            # Each breed is numbered from 1, so the lowest numbers cover the breeds evenly.
            photos.sort(key=lambda photo: (int(photo[1]["number"]), photo[0].name))
            # Going back in a compressed file means reading it from the start.
            chosen = sorted(photos[: self.limit], key=lambda photo: photo[0].offset)
            yield [_listing(archive, member, name) for member, name in chosen]


def _listing(archive: tarfile.TarFile, member: tarfile.TarInfo, name: re.Match[str]) -> Listing:
    breed = name["breed"].replace("_", " ").title()
    return Listing(
        key=name["file"],
        version=IMAGES.md5,
        where=member.name,
        photo=partial(asyncio.to_thread, _read, archive, member),
        details=tidy_details(f"{breed} {name['number']}", breed),
        species=Species.CAT if name["breed"][0].isupper() else Species.DOG,
    )


def _read(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    return file.read(limits.PHOTO_BYTES + 1) if file else b""
