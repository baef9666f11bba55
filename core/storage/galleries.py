"""Queries on galleries, their cats and their heads."""

import hashlib
import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.errors import CatFullError, GalleryFullError, GoneError
from core.names import name_key
from core.storage.pictures import Space, add_picture, as_vector, delete_pictures
from core.storage.tables import cats, galleries, heads, vectors
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class Cat:
    id: int
    name: str
    photos: int


@dataclass(frozen=True, slots=True)
class StoredHead:
    id: int
    """Also the id of its picture."""
    cat_id: int | None
    cat_name: str | None


@dataclass(frozen=True, slots=True)
class HeadVector:
    head_id: int
    cat_id: int
    vector: Floats | None


def in_gallery(column: ColumnElement[int], key: str) -> ColumnElement[bool]:
    return column == select(galleries.c.id).where(galleries.c.key == key).scalar_subquery()


async def ensure_gallery(connection: AsyncConnection, key: str) -> int:
    gallery_id = await connection.scalar(select(galleries.c.id).where(galleries.c.key == key))
    if gallery_id is None:
        gallery_id = await connection.scalar(
            insert(galleries).returning(galleries.c.id), {"key": key}
        )
    return int(gallery_id or 0)


async def version_of(connection: AsyncConnection, key: str) -> tuple[int, int]:
    """The gallery's id and revision, which together change with every change to its cats."""
    query = select(galleries.c.id, galleries.c.revision).where(galleries.c.key == key)
    row = (await connection.execute(query)).first()
    return (row.id, row.revision) if row else (0, 0)


async def list_cats(connection: AsyncConnection, key: str, *only: ColumnElement[bool]) -> list[Cat]:
    photos = select(func.count()).where(heads.c.cat_id == cats.c.id).scalar_subquery()
    query = select(cats.c.id, cats.c.name, photos).where(in_gallery(cats.c.gallery_id, key), *only)
    return [Cat(*row) for row in await connection.execute(query.order_by(cats.c.name_key))]


async def find_cat(connection: AsyncConnection, key: str, name: str) -> Cat | None:
    return next(iter(await list_cats(connection, key, cats.c.name_key == name_key(name))), None)


async def cat_names(connection: AsyncConnection, gallery_id: int) -> dict[int, str]:
    query = select(cats.c.id, cats.c.name).where(cats.c.gallery_id == gallery_id)
    return {row.id: row.name for row in await connection.execute(query.order_by(cats.c.id))}


async def head_vectors(
    connection: AsyncConnection, gallery_id: int, space: Space, changed_after: int
) -> list[HeadVector]:
    """The heads of the cats that changed after a revision, oldest first."""
    query = (
        select(heads.c.picture_id, heads.c.cat_id, vectors.c.numbers)
        .select_from(heads.join(cats).outerjoin(vectors, space.vector_of(heads.c.picture_id)))
        .where(cats.c.gallery_id == gallery_id, cats.c.revision > changed_after)
        .order_by(heads.c.created_at, heads.c.picture_id)
    )
    return [
        HeadVector(row.picture_id, row.cat_id, as_vector(row.numbers) if row.numbers else None)
        for row in await connection.execute(query)
    ]


async def vectors_of_cat(
    connection: AsyncConnection, key: str, name: str, space: Space
) -> list[Floats]:
    query = (
        select(vectors.c.numbers)
        .select_from(heads.join(cats).join(vectors, space.vector_of(heads.c.picture_id)))
        .where(in_gallery(cats.c.gallery_id, key), cats.c.name_key == name_key(name))
    )
    return [as_vector(numbers) for numbers in await connection.scalars(query)]


async def _find_head(
    connection: AsyncConnection, key: str, condition: ColumnElement[bool]
) -> StoredHead | None:
    query = (
        select(heads.c.picture_id, heads.c.cat_id, cats.c.name)
        .select_from(heads.outerjoin(cats))
        .where(in_gallery(heads.c.gallery_id, key), condition)
    )
    row = (await connection.execute(query)).first()
    return StoredHead(*row) if row else None


async def get_head(connection: AsyncConnection, key: str, head_id: int) -> StoredHead:
    head = await _find_head(connection, key, heads.c.picture_id == head_id)
    if head is None:
        raise GoneError
    return head


async def find_portrait(connection: AsyncConnection, key: str, jpeg: bytes) -> StoredHead | None:
    return await _find_head(connection, key, heads.c.digest == hashlib.sha256(jpeg).hexdigest())


async def keep_head(
    connection: AsyncConnection,
    key: str,
    jpeg: bytes,
    space: Space,
    vector: Floats,
    sender: str | None,
) -> StoredHead:
    """Stores a portrait without a cat, unless the gallery has it already."""
    if known := await find_portrait(connection, key, jpeg):
        still_unclaimed = heads.c.picture_id == known.id, heads.c.cat_id.is_(None)
        await connection.execute(
            update(heads).where(*still_unclaimed).values(created_at=time.time())
        )
        return known
    head = {
        "picture_id": (picture_id := await add_picture(connection, jpeg, space, vector)),
        "gallery_id": await ensure_gallery(connection, key),
        "digest": hashlib.sha256(jpeg).hexdigest(),
        "added_by": sender,
    }
    await connection.execute(insert(heads), head)
    return StoredHead(picture_id, None, None)


async def give_head(
    connection: AsyncConnection, key: str, head: StoredHead, name: str, sender: str | None
) -> Cat:
    """Creates the cat if it is new. A cat that loses its last photo this way is deleted."""
    gallery_id = await ensure_gallery(connection, key)
    cat = await find_cat(connection, key, name) or await _add_cat(
        connection, gallery_id, name, sender
    )
    if head.cat_id == cat.id:
        return cat
    if cat.photos >= limits.PHOTOS_OF_CAT:
        raise CatFullError
    await connection.execute(
        update(heads).where(heads.c.picture_id == head.id).values(cat_id=cat.id)
    )
    await _mark_changed(connection, gallery_id, cat.id, head.cat_id)
    has_photos = select(heads.c.picture_id).where(heads.c.cat_id == cats.c.id).exists()
    await connection.execute(delete(cats).where(cats.c.id == head.cat_id, ~has_photos))
    return Cat(cat.id, cat.name, cat.photos + 1)


async def delete_unclaimed_heads(connection: AsyncConnection, before: float) -> None:
    expired = heads.c.cat_id.is_(None), heads.c.created_at < before
    await delete_pictures(connection, select(heads.c.picture_id).where(*expired))


async def _add_cat(
    connection: AsyncConnection, gallery_id: int, name: str, sender: str | None
) -> Cat:
    count = await connection.execute(select(func.count()).where(cats.c.gallery_id == gallery_id))
    if count.scalar_one() >= limits.CATS_IN_GALLERY:
        raise GalleryFullError
    cat = {
        "gallery_id": gallery_id,
        "name": name,
        "name_key": name_key(name),
        "registered_by": sender,
    }
    added = await connection.execute(insert(cats).returning(cats.c.id), cat)
    return Cat(added.scalar_one(), name, 0)


async def _mark_changed(connection: AsyncConnection, gallery_id: int, *cat_ids: int | None) -> None:
    revision = await connection.scalar(
        update(galleries)
        .where(galleries.c.id == gallery_id)
        .values(revision=galleries.c.revision + 1)
        .returning(galleries.c.revision)
    )
    await connection.execute(update(cats).where(cats.c.id.in_(cat_ids)).values(revision=revision))
