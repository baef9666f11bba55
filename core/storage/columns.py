"""What all tables share."""

import time
from collections.abc import Collection

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Integer,
    MetaData,
    Text,
    bindparam,
)

MOST_PARAMETERS = 1000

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


def id_column() -> Column[int]:
    return Column("id", Id, primary_key=True)


def owner_column(name: str, target: str, *, nullable: bool = False) -> Column[int]:
    return Column(name, Id, ForeignKey(target, ondelete="CASCADE"), nullable=nullable, index=True)


def picture_column() -> Column[int]:
    return Column("picture_id", Id, ForeignKey("pictures.id", ondelete="CASCADE"), primary_key=True)


def created_at_column() -> Column[float]:
    return Column("created_at", Double[float](), nullable=False, default=time.time, index=True)


def kept_at_column() -> Column[float]:
    """When a row that can expire was last wanted."""
    return Column("kept_at", Double[float](), nullable=False, default=time.time)
