"""The tables of galleries and conversations. Each change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Column,
    ForeignKey,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from core.storage.columns import (
    Id,
    created_at_column,
    id_column,
    metadata,
    owner_column,
    picture_column,
)

# With `sqlite_autoincrement` an id is never used again, so a stale button or cache entry cannot
# come to mean another row.
galleries = Table(
    "galleries",
    metadata,
    id_column(),
    Column("key", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False, default=0),
    sqlite_autoincrement=True,
)

cats = Table(
    "cats",
    metadata,
    id_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("name", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("registered_by", Text),
    Column("revision", BigInteger, nullable=False, default=0),
    created_at_column(),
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

# A head without a cat was only asked about, and expires.
heads = Table(
    "heads",
    metadata,
    picture_column(),
    owner_column("gallery_id", "galleries.id"),
    Column("cat_id", Id, ForeignKey("cats.id"), index=True),
    Column("digest", Text, nullable=False),
    Column("added_by", Text),
    created_at_column(),
    UniqueConstraint("gallery_id", "digest"),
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

# A command that came without its photos, and waits for them.
questions = Table(
    "questions",
    metadata,
    Column("place", Text, primary_key=True),
    Column("sender", Text, primary_key=True),
    Column("command", Text, nullable=False),
    Column("argument", Text, nullable=False),
    created_at_column(),
)

album_parts = Table(
    "album_parts",
    metadata,
    Column("album", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("message", JSON, nullable=False),
    created_at_column(),
)
