"""The tables of look-alike catalogues. Each change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Column,
    Table,
    Text,
    UniqueConstraint,
)

from core.storage.columns import id_column, metadata, owner_column, picture_column

catalogues = Table(
    "catalogues",
    metadata,
    id_column(),
    Column("source", Text, nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False, default=0),
    sqlite_autoincrement=True,
)

pets = Table(
    "pets",
    metadata,
    picture_column(),
    owner_column("catalogue_id", "catalogues.id"),
    Column("key", Text, nullable=False),
    Column("file_digest", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("species", Text, nullable=False),
    UniqueConstraint("catalogue_id", "key"),
)
