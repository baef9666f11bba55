"""The tables of galleries and conversations. Each change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from core.permissions import GallerySettings
from core.storage.columns import (
    Id,
    SortedText,
    created_at_column,
    id_column,
    kept_at_column,
    metadata,
    owner_column,
    picture_column,
)

DEFAULTS = GallerySettings()

# With `sqlite_autoincrement` an id is never used again, so a stale button or cache entry cannot
# come to mean another row.
galleries = Table(
    "galleries",
    metadata,
    id_column(),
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
    id_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("name", Text, nullable=False),
    Column("name_key", SortedText),
    Column("registered_by", Text),
    Column("revision", BigInteger, nullable=False, default=0),
    Column("is_archived", Boolean, nullable=False, default=False),
    created_at_column(),
    kept_at_column(),
    UniqueConstraint("gallery_id", "name_key"),
    sqlite_autoincrement=True,
)

pictures = Table(
    "pictures",
    metadata,
    id_column(),
    Column("jpeg", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

vectors = Table(
    "vectors",
    metadata,
    picture_column(),
    Column("purpose", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("numbers", LargeBinary, nullable=False),
)

# A head without a cat was only asked about or has been removed, and expires.
heads = Table(
    "heads",
    metadata,
    picture_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("cat_id", Id, ForeignKey("cats.id"), index=True),
    Column("digest", Text, nullable=False),
    Column("added_by", Text),
    Column("is_confirmed", Boolean, nullable=False, default=False),
    created_at_column(),
    kept_at_column(),
    UniqueConstraint("gallery_id", "digest"),
)

# A row for each head that was asked about. One with a cat counts, and outlives the head.
sightings = Table(
    "sightings",
    metadata,
    id_column(),
    owner_column("gallery_id", "galleries.id"),
    owner_column("cat_id", "cats.id", nullable=True),
    Column("denied_cat_id", Id),
    Column("digest", Text, nullable=False),
    Column("seen_at", Double[float](), nullable=False),
    kept_at_column(),
    UniqueConstraint("gallery_id", "digest"),
    Index(None, "gallery_id", "cat_id", "seen_at"),
    Index(None, "gallery_id", "denied_cat_id"),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    id_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("sender", Text),
    Column("kind", Text, nullable=False),
    Column("names", JSON, nullable=False),
    Column("is_reversal", Boolean, nullable=False),
    Column("undone_by", Text),
    created_at_column(),
    sqlite_autoincrement=True,
)

change_steps = Table(
    "change_steps",
    metadata,
    id_column(),
    owner_column("change_id", "changes.id"),
    Column("step", JSON, nullable=False),
)

buttons = Table(
    "buttons",
    metadata,
    id_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("action", JSON, nullable=False),
    created_at_column(),
    sqlite_autoincrement=True,
)

# A command or a button that waits for photos or for text.
questions = Table(
    "questions",
    metadata,
    id_column(),
    Column("gallery", Text, nullable=False, index=True),
    Column("place", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("prompt", BigInteger),
    Column("is_latest", Boolean, nullable=False, default=True),
    Column("question", JSON, nullable=False),
    created_at_column(),
)
