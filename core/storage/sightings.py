"""Queries on when heads were asked about, and which cats they were."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from sqlalchemy import Select, and_, bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.entities import LastSeen
from core.storage.galleries import GALLERY_ID, IS_PRESENT, IS_REGISTERED, in_gallery
from core.storage.pictures import Space, as_vector, vector_numbers
from core.storage.tables import cats, heads, sightings
from models.runtime import Floats

IS_COUNTED = select(cats.c.id).where(cats.c.id == sightings.c.cat_id, IS_REGISTERED).exists()

_SIGHTING = sightings.c.id, sightings.c.seen_at, sightings.c.cat_id, sightings.c.denied_cat_id
_KEEP = (
    update(sightings)
    .where(sightings.c.gallery_id == GALLERY_ID, sightings.c.digest == bindparam("head"))
    .returning(*_SIGHTING)
)
_ADD = insert(sightings).values(gallery_id=GALLERY_ID).returning(*_SIGHTING)
_COUNT = update(sightings).where(sightings.c.id == bindparam("sighting"), ~IS_COUNTED)
_SAME_HEAD = and_(
    heads.c.gallery_id == sightings.c.gallery_id, heads.c.digest == sightings.c.digest
)
_NEWEST_HEADS = (
    select(heads.c.picture_id, vector_numbers(heads.c.picture_id))
    .select_from(sightings.join(heads, _SAME_HEAD))
    .where(sightings.c.gallery_id == GALLERY_ID)
    .order_by(sightings.c.seen_at.desc())
    .limit(bindparam("most"))
)
_UNNAMED = _NEWEST_HEADS.where(
    sightings.c.seen_at != bindparam("seen_at"),
    sightings.c.cat_id.is_(None),
    heads.c.cat_id.is_(None),
)
# SQLite takes the index for this, and not for "is not null".
_DENIED = _NEWEST_HEADS.where(sightings.c.denied_cat_id > 0)


@dataclass(frozen=True, slots=True)
class Sighting:
    id: int
    seen_at: float
    cat_id: int | None
    denied_cat_id: int | None


async def note(connection: AsyncConnection, key: str, digest: str, seen_at: float) -> Sighting:
    """For a head that the gallery keeps. One that is asked about again keeps its first date."""
    again = {"gallery": key, "head": digest, "kept_at": time.time()}
    if row := (await connection.execute(_KEEP, again)).first():
        return Sighting(*row)
    new = {"gallery": key, "digest": digest, "seen_at": seen_at}
    return Sighting(*(await connection.execute(_ADD, new)).one())


async def add_missing(
    connection: AsyncConnection, gallery_id: int, dates: Mapping[str, float]
) -> None:
    these = sightings.c.gallery_id == gallery_id, sightings.c.digest.in_(dates)
    known = set(await connection.scalars(select(sightings.c.digest).where(*these)))
    if rows := [
        {"gallery_id": gallery_id, "digest": digest, "seen_at": seen_at}
        for digest, seen_at in dates.items()
        if digest not in known
    ]:
        await connection.execute(insert(sightings), rows)


async def count_match(connection: AsyncConnection, sighting: Sighting, cat_id: int) -> None:
    """Unless it counts for a cat already."""
    await connection.execute(_COUNT, {"sighting": sighting.id, "cat_id": cat_id})


async def unnamed_heads(
    connection: AsyncConnection, key: str, space: Space, besides_date: float, most: int
) -> dict[int, Floats | None]:
    """The newest heads that were asked about and never named, with their vectors."""
    return await _vectors(connection, _UNNAMED, space, gallery=key, seen_at=besides_date, most=most)


async def denied_heads(
    connection: AsyncConnection, key: str, space: Space, most: int
) -> dict[int, Floats | None]:
    """The newest heads whose name someone has called wrong, with their vectors."""
    return await _vectors(connection, _DENIED, space, gallery=key, most=most)


async def _vectors(
    connection: AsyncConnection, query: Select[int, bytes], space: Space, **wanted: object
) -> dict[int, Floats | None]:
    rows = await connection.execute(query, wanted | asdict(space))
    return {head: as_vector(numbers) if numbers else None for head, numbers in rows}


async def last_seen(connection: AsyncConnection, key: str) -> list[LastSeen]:
    """Longest missing first. The heads of one photo share their date, and so count once."""
    latest = func.max(sightings.c.seen_at)
    query = (
        select(cats.c.name, latest, func.count(sightings.c.seen_at.distinct()))
        .select_from(cats.outerjoin(sightings, sightings.c.cat_id == cats.c.id))
        .where(in_gallery(cats.c.gallery_id, key), IS_PRESENT)
        .group_by(cats.c.id)
        .order_by(latest.nulls_first(), cats.c.name_key)
    )
    return [LastSeen(*row) for row in await connection.execute(query)]
