"""Queries on galleries, their cats and their heads. Changes to cats go through `Edit`."""

import hashlib
import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, case, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.entities import Cat
from core.errors import GoneError
from core.names import name_key
from core.permissions import Editors, GallerySettings
from core.storage.pictures import Space, add_picture, as_vector
from core.storage.tables import cats, galleries, heads, vectors
from models.runtime import Floats

IS_REGISTERED = cats.c.name_key.is_not(None)
IS_PRESENT = IS_REGISTERED & ~cats.c.is_archived
PHOTO_COUNT = select(func.count()).where(heads.c.cat_id == cats.c.id).label("photos")
HAS_PHOTOS = select(heads.c.picture_id).where(heads.c.cat_id == cats.c.id).exists()
OLDEST_FIRST = heads.c.created_at, heads.c.picture_id

# Each photo runs these, and building a statement takes longer than running it.
_IS_WANTED = galleries.c.key == bindparam("gallery")
_FIND = select(galleries.c.id).where(_IS_WANTED)
GALLERY_ID = _FIND.scalar_subquery()
"""Of the key in the parameter `gallery`."""
_VERSION = select(galleries.c.id, galleries.c.revision).where(_IS_WANTED)
_CATS = (
    select(cats.c.id, cats.c.name, PHOTO_COUNT, cats.c.registered_by, cats.c.is_archived)
    .where(cats.c.gallery_id == GALLERY_ID, IS_REGISTERED)
    .order_by(cats.c.name_key)
)
_CAT_BY_NAME = _CATS.where(cats.c.name_key == bindparam("name_key"))
_HEADS = (
    select(heads.c.picture_id, heads.c.digest, heads.c.cat_id, cats.c.name)
    .select_from(heads.outerjoin(cats))
    .where(heads.c.gallery_id == GALLERY_ID)
)
_HEADS_BY_ID = _HEADS.where(heads.c.picture_id.in_(bindparam("ids")))
_HEAD_BY_DIGEST = _HEADS.where(heads.c.digest == bindparam("digest"))
_ADD_HEAD = insert(heads)


@dataclass(frozen=True, slots=True)
class StoredHead:
    id: int
    """Also the id of its picture."""
    digest: str
    cat_id: int | None
    cat_name: str | None


def in_gallery(column: ColumnElement[int], key: str) -> ColumnElement[bool]:
    return column == select(galleries.c.id).where(galleries.c.key == key).scalar_subquery()


async def find_gallery(connection: AsyncConnection, key: str) -> int | None:
    found: int | None = await connection.scalar(_FIND, {"gallery": key})
    return found


async def ensure_gallery(connection: AsyncConnection, key: str) -> int:
    if gallery_id := await find_gallery(connection, key):
        return gallery_id
    added = await connection.execute(insert(galleries).returning(galleries.c.id), {"key": key})
    return int(added.scalar_one())


async def version_of(connection: AsyncConnection, key: str) -> tuple[int, int]:
    """The gallery's id and revision, which together change with every change to its cats."""
    row = (await connection.execute(_VERSION, {"gallery": key})).first()
    return (row.id, row.revision) if row else (0, 0)


async def forget_cats_without_photos(connection: AsyncConnection, gallery_id: int) -> None:
    await connection.execute(
        update(cats).where(cats.c.gallery_id == gallery_id, ~HAS_PHOTOS).values(name_key=None)
    )


async def mark_changed(
    connection: AsyncConnection, gallery_id: int, *which_cats: ColumnElement[bool]
) -> None:
    revision = await connection.scalar(
        update(galleries)
        .where(galleries.c.id == gallery_id)
        .values(revision=galleries.c.revision + 1)
        .returning(galleries.c.revision)
    )
    await connection.execute(
        update(cats)
        .where(cats.c.gallery_id == gallery_id, *which_cats)
        .values(revision=revision, kept_at=time.time())
    )


async def list_cats(connection: AsyncConnection, key: str, *only: ColumnElement[bool]) -> list[Cat]:
    """Archived ones too."""
    return [Cat(*row) for row in await connection.execute(_CATS.where(*only), {"gallery": key})]


async def find_cat(connection: AsyncConnection, key: str, name: str) -> Cat | None:
    found = await connection.execute(_CAT_BY_NAME, {"gallery": key, "name_key": name_key(name)})
    return next((Cat(*row) for row in found), None)


async def get_cat(connection: AsyncConnection, key: str, cat_id: int) -> Cat:
    for cat in await list_cats(connection, key, cats.c.id == cat_id):
        return cat
    raise GoneError


async def names_containing(
    connection: AsyncConnection, key: str, part: str, archived: bool, most: int
) -> list[str]:
    """Those that start with it come first."""
    wanted = name_key(part)
    query = (
        select(cats.c.name)
        .where(in_gallery(cats.c.gallery_id, key), cats.c.is_archived == archived)
        .where(cats.c.name_key.contains(wanted, autoescape=True))
        .order_by(cats.c.name_key.startswith(wanted, autoescape=True).desc(), cats.c.name_key)
    )
    return list(await connection.scalars(query.limit(most)))


async def changed_cats(
    connection: AsyncConnection, gallery_id: int, after_revision: int
) -> dict[int, str | None]:
    """Those that are in the vote come with their names."""
    query = select(cats.c.id, case((IS_PRESENT, cats.c.name)))
    query = query.where(cats.c.gallery_id == gallery_id, cats.c.revision > after_revision)
    return dict((await connection.execute(query)).all())


async def count_cats(
    connection: AsyncConnection, gallery_id: int, only: ColumnElement[bool]
) -> int:
    query = select(func.count()).where(cats.c.gallery_id == gallery_id, only)
    return (await connection.execute(query)).scalar_one()


async def large_galleries(connection: AsyncConnection, least_cats: int) -> dict[str, int]:
    """Each with the number of its voting cats, largest first."""
    query = (
        select(galleries.c.key, func.count())
        .select_from(galleries.join(cats))
        .where(IS_PRESENT)
        .group_by(galleries.c.key)
        .having(func.count() >= least_cats)
        .order_by(func.count().desc())
    )
    return dict((await connection.execute(query)).all())


async def heads_of_cat(
    connection: AsyncConnection, cat_id: int, *, only_confirmed: bool = False
) -> list[int]:
    query = select(heads.c.picture_id).where(heads.c.cat_id == cat_id).order_by(*OLDEST_FIRST)
    return list(
        await connection.scalars(query.where(heads.c.is_confirmed) if only_confirmed else query)
    )


async def head_vectors(
    connection: AsyncConnection, cat_ids: Collection[int], space: Space
) -> tuple[dict[int, dict[int, Floats]], list[int]]:
    """Each cat's vectors by head, oldest first, and the heads that are not embedded yet."""
    query = (
        select(heads.c.picture_id, heads.c.cat_id, vectors.c.numbers)
        .select_from(heads.outerjoin(vectors, space.vector_of(heads.c.picture_id)))
        .where(heads.c.cat_id.in_(cat_ids))
        .order_by(*OLDEST_FIRST)
    )
    found: dict[int, dict[int, Floats]] = {cat: {} for cat in cat_ids}
    missing = []
    for head, cat, numbers in await connection.execute(query) if cat_ids else ():
        if numbers:
            found[cat][head] = as_vector(numbers)
        else:
            missing.append(head)
    return found, missing


async def heads_without_vector(connection: AsyncConnection, space: Space) -> list[int]:
    """Of the voting cats in every gallery."""
    query = (
        select(heads.c.picture_id)
        .select_from(heads.join(cats).outerjoin(vectors, space.vector_of(heads.c.picture_id)))
        .where(IS_PRESENT, vectors.c.picture_id.is_(None))
    )
    return list(await connection.scalars(query))


async def vectors_of_cat(
    connection: AsyncConnection, key: str, name: str, space: Space
) -> dict[int, Floats]:
    query = (
        select(heads.c.picture_id, vectors.c.numbers)
        .select_from(heads.join(cats).join(vectors, space.vector_of(heads.c.picture_id)))
        .where(in_gallery(cats.c.gallery_id, key), cats.c.name_key == name_key(name))
    )
    return {head: as_vector(numbers) for head, numbers in await connection.execute(query)}


async def get_head(connection: AsyncConnection, key: str, head_id: int) -> StoredHead:
    for head in await find_heads(connection, key, [head_id]):
        return head
    raise GoneError


async def find_heads(
    connection: AsyncConnection, key: str, head_ids: Collection[int]
) -> list[StoredHead]:
    rows = await connection.execute(_HEADS_BY_ID, {"gallery": key, "ids": list(head_ids)})
    return [StoredHead(*row) for row in rows]


async def find_portrait(connection: AsyncConnection, key: str, jpeg: bytes) -> StoredHead | None:
    rows = await connection.execute(_HEAD_BY_DIGEST, {"gallery": key, "digest": _digest(jpeg)})
    return next((StoredHead(*row) for row in rows), None)


async def keep_head(
    connection: AsyncConnection,
    key: str,
    jpeg: bytes,
    space: Space,
    vector: Floats,
    sender: str | None,
    created_at: float | None = None,
) -> StoredHead:
    """Stores a portrait without a cat, unless the gallery has it already."""
    if known := await find_portrait(connection, key, jpeg):
        await connection.execute(
            update(heads).where(heads.c.picture_id == known.id).values(kept_at=time.time())
        )
        return known
    head = StoredHead(await add_picture(connection, jpeg, space, vector), _digest(jpeg), None, None)
    row = {
        "picture_id": head.id,
        "gallery_id": await ensure_gallery(connection, key),
        "digest": head.digest,
        "added_by": sender,
        "created_at": created_at or time.time(),
    }
    await connection.execute(_ADD_HEAD, row)
    return head


def _digest(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()


async def settings_of(connection: AsyncConnection, key: str) -> GallerySettings:
    row = (await connection.execute(select(galleries).where(galleries.c.key == key))).first()
    return GallerySettings(row.answers_unasked, Editors(row.editors)) if row else GallerySettings()
