"""Queries on stored portraits and their vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, insert, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.tables import among, pictures, vectors
from models.runtime import Floats

STORED_FLOAT = np.dtype("<f4")

_ADD_JPEG = insert(pictures).returning(pictures.c.id)
_JPEGS = select(pictures).where(pictures.c.id.in_(bindparam("pictures")))
_ADD_VECTOR = insert(vectors)
_IS_IN_SPACE = (vectors.c.purpose == bindparam("purpose")) & (vectors.c.model == bindparam("model"))
_VECTORS = select(vectors.c.picture_id, vectors.c.numbers).where(
    vectors.c.picture_id.in_(bindparam("pictures")), _IS_IN_SPACE
)


@dataclass(frozen=True, slots=True)
class Space:
    """Only vectors of one space may be compared."""

    purpose: Literal["naming", "lookalike"]
    model: str

    def vector_of(self, picture_id: ColumnElement[int]) -> ColumnElement[bool]:
        return and_(
            vectors.c.picture_id == picture_id,
            vectors.c.purpose == self.purpose,
            vectors.c.model == self.model,
        )


def vector_numbers(picture_id: ColumnElement[int]) -> ColumnElement[bytes]:
    """In the space whose fields are given as parameters. Null until the picture is embedded."""
    own = select(vectors.c.numbers).where(vectors.c.picture_id == picture_id, _IS_IN_SPACE)
    return own.scalar_subquery()


def as_vector(numbers: bytes) -> Floats:
    return np.frombuffer(numbers, STORED_FLOAT)


def _as_numbers(vector: Floats) -> bytes:
    return vector.astype(STORED_FLOAT).tobytes()


async def add_picture(
    connection: AsyncConnection, jpeg: bytes, space: Space, vector: Floats
) -> int:
    picture_id = await _add_jpeg(connection, jpeg)
    row = {"picture_id": picture_id, "numbers": _as_numbers(vector)}
    await connection.execute(_ADD_VECTOR, row | asdict(space))
    return picture_id


async def copy_picture(source: AsyncConnection, target: AsyncConnection, picture_id: int) -> int:
    """With its vectors. Gives its id in the target."""
    copy_id = await _add_jpeg(target, (await load_jpegs(source, [picture_id]))[picture_id])
    rows = await source.execute(select(vectors).where(vectors.c.picture_id == picture_id))
    for row in rows.mappings():
        await target.execute(_ADD_VECTOR, {**row, "picture_id": copy_id})
    return copy_id


async def _add_jpeg(connection: AsyncConnection, jpeg: bytes) -> int:
    added = await connection.execute(_ADD_JPEG, {"jpeg": jpeg})
    return int(added.scalar_one())


async def add_vectors(
    connection: AsyncConnection, space: Space, found: Mapping[int, Floats]
) -> None:
    """Skips pictures that another writer has deleted or embedded meanwhile."""
    for picture_id, vector in found.items():
        values = space.purpose, space.model, _as_numbers(vector)
        row = select(pictures.c.id, *map(literal, values)).where(
            pictures.c.id == picture_id,
            ~select(vectors.c.picture_id).where(space.vector_of(pictures.c.id)).exists(),
        )
        await connection.execute(insert(vectors).from_select(list(vectors.c), row))


async def load_jpegs(connection: AsyncConnection, picture_ids: Sequence[int]) -> dict[int, bytes]:
    rows = await connection.execute(_JPEGS, {"pictures": list(picture_ids)})
    return {row.id: row.jpeg for row in rows}


async def load_vectors(
    connection: AsyncConnection, space: Space, picture_ids: Sequence[int]
) -> dict[int, Floats]:
    """In the order given, without those that are not embedded yet."""
    rows = await connection.execute(_VECTORS, {"pictures": list(picture_ids)} | asdict(space))
    found = {picture_id: as_vector(numbers) for picture_id, numbers in rows}
    return {picture_id: found[picture_id] for picture_id in picture_ids if picture_id in found}


async def delete_pictures(
    connection: AsyncConnection, picture_ids: Select[Any] | Sequence[int]
) -> None:
    """Their vectors go with them, and so do the heads and pets that they show."""
    these = (
        pictures.c.id.in_(picture_ids)
        if isinstance(picture_ids, Select)
        else among(pictures.c.id, picture_ids)
    )
    await connection.execute(delete(pictures).where(these))
