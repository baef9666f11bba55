"""The plain data that `App` takes and gives, and that the queries fill."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from core.permissions import Actor
from models.heads import Species


class Verdict(StrEnum):
    MATCH = "match"
    UNSURE = "unsure"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Cat:
    id: int
    name: str
    photos: int
    registered_by: str | None
    is_archived: bool


@dataclass(frozen=True, slots=True)
class LastSeen:
    name: str
    seen_at: float | None
    times: int


class Kind(StrEnum):
    """The values are stored."""

    ADD = "add"
    MOVE = "move"
    REMOVE = "remove"
    DENY = "deny"
    RENAME = "rename"
    MERGE = "merge"
    FORGET = "forget"
    ARCHIVE = "archive"
    RESTORE = "restore"
    IMPORT = "import"
    SETTINGS = "settings"


@dataclass(slots=True)
class Change:
    """What a person asked for, which one undo reverses. It may take several transactions."""

    gallery: str
    actor: Actor
    kind: Kind
    names: Sequence[str] = ()
    is_reversal: bool = False
    id: int | None = None
    """Set once something has changed."""


@dataclass(frozen=True, slots=True)
class PastChange:
    id: int
    sender: str | None
    kind: Kind
    names: list[str]
    is_reversal: bool
    is_undone: bool
    made_at: float


@dataclass(frozen=True, slots=True)
class Details:
    name: str
    breed: str | None = None
    shelter: str | None = None
    link: str | None = None

    @property
    def remarks(self) -> list[str]:
        """What is known beside the name and the link, and does not repeat the name."""
        return [text for text in (self.breed, self.shelter) if text and text not in self.name]


@dataclass(frozen=True, slots=True)
class Pet:
    id: str
    species: Species
    picture_id: int
    details: Details
    credit: str | None = None


@dataclass(frozen=True, slots=True)
class Totals:
    galleries: int
    cats: int
    photos: int
    catalogues: int
