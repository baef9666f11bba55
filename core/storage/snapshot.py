"""Everything about a gallery's cats but the pictures themselves, for an export."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.entities import Cat
from core.storage.galleries import OLDEST_FIRST, in_gallery, list_cats
from core.storage.tables import heads, pictures, sightings


@dataclass(frozen=True, slots=True)
class PhotoRecord:
    id: int
    size: int
    added_by: str | None
    added_at: float
    is_confirmed: bool


@dataclass(frozen=True, slots=True)
class CatRecord:
    cat: Cat
    photos: list[PhotoRecord]
    sightings: dict[str, float]


async def cat_records(connection: AsyncConnection, key: str) -> list[CatRecord]:
    photos: dict[int, list[PhotoRecord]] = defaultdict(list)
    columns = heads.c.added_by, heads.c.created_at, heads.c.is_confirmed
    for cat_id, *fields in await connection.execute(
        select(heads.c.cat_id, heads.c.picture_id, func.length(pictures.c.jpeg), *columns)
        .select_from(heads.join(pictures))
        .where(in_gallery(heads.c.gallery_id, key), heads.c.cat_id.is_not(None))
        .order_by(*OLDEST_FIRST)
    ):
        photos[cat_id].append(PhotoRecord(*fields))
    seen: dict[int, dict[str, float]] = defaultdict(dict)
    for row in await connection.execute(
        select(sightings)
        .where(in_gallery(sightings.c.gallery_id, key))
        .order_by(sightings.c.seen_at.desc())
    ):
        if len(seen[row.cat_id]) < limits.EXPORTED_SIGHTINGS_OF_CAT:
            seen[row.cat_id][row.digest] = row.seen_at
    return [
        CatRecord(cat, photos[cat.id], seen[cat.id]) for cat in await list_cats(connection, key)
    ]
