"""The tables of look-alike catalogues. Each change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Table,
    Text,
    UniqueConstraint,
)

from core.storage.columns import id_column, metadata, owner_column, picture_column

catalogues = Table(
    "catalogues",
    metadata,
    id_column(),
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
    picture_column(),
    owner_column("catalogue_id", "catalogues.id"),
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
