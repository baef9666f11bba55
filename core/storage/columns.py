"""What all tables share."""

import time

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    Integer,
    MetaData,
)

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
