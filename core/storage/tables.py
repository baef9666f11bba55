"""Every table. Each change here needs a migration."""

import time
from collections.abc import Collection

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    bindparam,
)

from core.permissions import GallerySettings

MOST_PARAMETERS = 1000
DEFAULTS = GallerySettings()

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite counts up by itself only in a column declared as INTEGER, which holds 64 bits there.
Id = BigInteger().with_variant(Integer(), "sqlite")
# Sorts by code point, as SQLite does, whatever language the server was set up for.
SortedText = Text().with_variant(Text(collation="C"), "postgresql")


def among(column: ColumnElement[int], ids: Collection[int]) -> ColumnElement[bool]:
    """For any number of ids: as parameters, either database would refuse about 32,000."""
    is_many = len(ids) > MOST_PARAMETERS
    return column.in_(bindparam(None, list(ids), expanding=True, literal_execute=is_many))


def _id_column() -> Column[int]:
    return Column("id", Id, primary_key=True)


def _owner_column(name: str, target: str, *, nullable: bool = False) -> Column[int]:
    return Column(name, Id, ForeignKey(target, ondelete="CASCADE"), nullable=nullable, index=True)


def _picture_column() -> Column[int]:
    return Column("picture_id", Id, ForeignKey("pictures.id", ondelete="CASCADE"), primary_key=True)


def _created_at_column() -> Column[float]:
    return Column("created_at", Double[float](), nullable=False, default=time.time, index=True)


def _kept_at_column() -> Column[float]:
    """When a row that can expire was last wanted."""
    return Column("kept_at", Double[float](), nullable=False, default=time.time)


# With `sqlite_autoincrement` an id is never used again, so a stale button or cache entry cannot
# come to mean another row.
galleries = Table(
    "galleries",
    metadata,
    _id_column(),
    Column("key", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False, default=0),
    Column("answers_unasked", Boolean, nullable=False, default=DEFAULTS.answers_unasked),
    Column("editors", Text, nullable=False, default=DEFAULTS.editors.value),
    Column("former_key", Text, index=True),
    Column("left_at", Double[float]()),
    sqlite_autoincrement=True,
)

# A cat without a `name_key` has no photos left, and expires.
cats = Table(
    "cats",
    metadata,
    _id_column(),
    _owner_column("gallery_id", "galleries.id"),
    Column("name", Text, nullable=False),
    Column("name_key", SortedText),
    Column("registered_by", Text),
    Column("revision", BigInteger, nullable=False, default=0),
    Column("is_archived", Boolean, nullable=False, default=False),
    _created_at_column(),
    _kept_at_column(),
    UniqueConstraint("gallery_id", "name_key"),
    sqlite_autoincrement=True,
)

pictures = Table(
    "pictures",
    metadata,
    _id_column(),
    Column("jpeg", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

vectors = Table(
    "vectors",
    metadata,
    _picture_column(),
    Column("purpose", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("numbers", LargeBinary, nullable=False),
)

# A head without a cat was only asked about or has been removed, and expires.
heads = Table(
    "heads",
    metadata,
    _picture_column(),
    _owner_column("gallery_id", "galleries.id"),
    Column("cat_id", Id, ForeignKey("cats.id"), index=True),
    Column("digest", Text, nullable=False),
    Column("added_by", Text),
    Column("is_confirmed", Boolean, nullable=False, default=False),
    _created_at_column(),
    _kept_at_column(),
    UniqueConstraint("gallery_id", "digest"),
)

# A row for each head that was asked about. One with a cat counts, and outlives the head.
sightings = Table(
    "sightings",
    metadata,
    _id_column(),
    _owner_column("gallery_id", "galleries.id"),
    _owner_column("cat_id", "cats.id", nullable=True),
    Column("denied_cat_id", Id),
    Column("digest", Text, nullable=False),
    Column("seen_at", Double[float](), nullable=False),
    _kept_at_column(),
    UniqueConstraint("gallery_id", "digest"),
    Index(None, "gallery_id", "cat_id", "seen_at"),
    Index(None, "gallery_id", "denied_cat_id"),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    _id_column(),
    _owner_column("gallery_id", "galleries.id"),
    Column("sender", Text),
    Column("kind", Text, nullable=False),
    Column("names", JSON, nullable=False),
    Column("is_reversal", Boolean, nullable=False),
    Column("undone_by", Text),
    _created_at_column(),
    sqlite_autoincrement=True,
)

change_steps = Table(
    "change_steps",
    metadata,
    _id_column(),
    _owner_column("change_id", "changes.id"),
    Column("step", JSON, nullable=False),
)

buttons = Table(
    "buttons",
    metadata,
    _id_column(),
    _owner_column("gallery_id", "galleries.id"),
    Column("action", JSON, nullable=False),
    _created_at_column(),
    sqlite_autoincrement=True,
)

# A command or a button that waits for photos or for text.
questions = Table(
    "questions",
    metadata,
    _id_column(),
    Column("gallery", Text, nullable=False, index=True),
    Column("place", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("prompt", BigInteger),
    Column("is_latest", Boolean, nullable=False, default=True),
    Column("question", JSON, nullable=False),
    _created_at_column(),
)

catalogues = Table(
    "catalogues",
    metadata,
    _id_column(),
    Column("name", Text, nullable=False, unique=True),
    Column("credit", Text),
    Column("options", JSON, nullable=False),
    Column("updated_at", Double),
    Column("revision", BigInteger, nullable=False, default=0),
    sqlite_autoincrement=True,
)

# A pet is stored unseen, beside any earlier photo of it, until its whole catalogue is ready.
pets = Table(
    "pets",
    metadata,
    _picture_column(),
    _owner_column("catalogue_id", "catalogues.id"),
    Column("key", Text, nullable=False),
    Column("version", Text, nullable=False),
    Column("is_shown", Boolean, nullable=False, default=False),
    Column("name", Text, nullable=False),
    Column("species", Text, nullable=False),
    Column("breed", Text),
    Column("shelter", Text),
    Column("link", Text),
    UniqueConstraint("catalogue_id", "key", "version"),
)

# A message from its arrival until it is answered.
inbox = Table(
    "inbox",
    metadata,
    _id_column(),
    # The bot account that it came to. Without one, only the process that got it can answer it.
    Column("account", Text),
    Column("place", Text, nullable=False, index=True),
    Column("gallery", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("album", Text),
    Column("message", JSON, nullable=False),
    # The process that is responsible for it.
    Column("process", Text),
    Column("is_understood", Boolean, nullable=False, default=False),
    Column("is_running", Boolean, nullable=False, default=False),
    Column("crashes", Integer, nullable=False, default=0),
    # These two are committed together with what they report.
    Column("change_id", Id),
    Column("has_erased", Boolean, nullable=False, default=False),
    _created_at_column(),
    sqlite_autoincrement=True,
)

# A checksum of each update that was taken in, which says nothing about its chat or sender.
arrivals = Table(
    "arrivals",
    metadata,
    Column("digest", Text, primary_key=True),
    _created_at_column(),
)

# What an album asked for, for parts that come after its answer.
album_commands = Table(
    "album_commands",
    metadata,
    Column("album", Text, primary_key=True),
    Column("gallery", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("command", Text, nullable=False),
    Column("argument", JSON, nullable=False),
    _created_at_column(),
)

# The servers that a bot account was in when it last heard.
memberships = Table(
    "memberships",
    metadata,
    Column("account", Text, primary_key=True),
    Column("gallery", Text, primary_key=True),
)
