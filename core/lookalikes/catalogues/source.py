"""The one interface between a catalogue and the place that its pets come from."""

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from pydantic import HttpUrl, ValidationError

from core import limits
from core.entities import Details
from core.images.files import PhotoSource
from core.names import name_key, printable
from core.progress import Track
from core.storage.catalogues import Origin
from models.heads import Species

NO_NAME = "No name"
# The labels under which an update reports its progress.
DOWNLOADING, ADDING = "Downloading", "Adding pets"
LINK_CHARACTERS = 300

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class Listing:
    key: str
    version: str
    """Changes with the photo, so that an unchanged one is not fetched again."""
    where: str
    """The photo's place, for messages."""
    photo: PhotoSource
    details: Details
    species: Species | None = None


class Source(Protocol):
    @property
    def origin(self) -> Origin: ...

    def open(self, track: Track, warn: Warn) -> AbstractAsyncContextManager[Sequence[Listing]]:
        """Lists every pet or raises a `SetupError`. Photos are then read in the list's order."""


def tidy_details(
    name: str | None, breed: str | None = None, shelter: str | None = None, link: str | None = None
) -> Details:
    """Others wrote this text, and an answer has one short line for it."""
    return Details(_line(name) or NO_NAME, _line(breed), _line(shelter), web_link(link))


def web_link(typed: str | None) -> str | None:
    link = (typed or "").strip()
    if len(link.split()) != 1 or len(link) > LINK_CHARACTERS:
        return None
    try:
        url = HttpUrl(link if "://" in link else f"https://{link}")
    except ValidationError:
        return None
    return str(url) if "." in (url.host or "") and not url.username else None


def _line(typed: str | None) -> str | None:
    # Composing lengthens a few characters, so it comes before the cut.
    line = printable(unicodedata.normalize("NFC", typed or "").strip()[: limits.NAME_CHARACTERS])
    return line if name_key(line) else None
