"""Queries on the messages that wait for an answer."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, case, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.storage.conversations import Json
from core.storage.inbox_tables import album_commands, arrivals, inbox

# Telegram repeats an update for one day at most.
SECONDS_ARRIVALS_ARE_KEPT = 2 * limits.SECONDS_A_DAY
SECONDS_ALBUM_COMMANDS_ARE_KEPT = 60 * 60


@dataclass(frozen=True, slots=True)
class Lane:
    """The messages that are answered one after another."""

    door: str | None
    place: str


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    message: Json
    holder: str | None
    is_live: bool
    is_understood: bool
    crashes: int
    change_id: int | None
    has_erased: bool
    created_at: float


# Each message runs these, and building a statement takes longer than running it.
_KNOWN = select(arrivals.c.digest).where(arrivals.c.digest.in_(bindparam("digests")))
_ADD_ARRIVAL = insert(arrivals)
_WAITING = select(inbox.c.gallery, func.count()).group_by(inbox.c.gallery)
_ADD = insert(inbox)
_ADD_ONE = _ADD.returning(inbox.c.id)
_STORED = select(*(inbox.c[field.name] for field in fields(Stored))).order_by(inbox.c.id)
_IN_LANE = _STORED.where(
    inbox.c.door.is_not_distinct_from(bindparam("door")), inbox.c.place == bindparam("place")
)
_FIRST_IN_LANE = _IN_LANE.limit(1)
_UPDATE = update(inbox).where(inbox.c.id == bindparam("row"))
_REMOVE = delete(inbox).where(inbox.c.id.in_(bindparam("rows")))
_REMOVE_OWN = _REMOVE.where(inbox.c.holder.is_(None) | (inbox.c.holder == bindparam("holder")))


def digest_of(arrival: object) -> str:
    return hashlib.sha256(json.dumps(arrival, sort_keys=True).encode()).hexdigest()


async def first_arrivals(connection: AsyncConnection, digests: Collection[str]) -> set[str]:
    """Notes them all, and gives those that were not known."""
    if new := set(digests) - set(await connection.scalars(_KNOWN, {"digests": list(digests)})):
        await connection.execute(_ADD_ARRIVAL, [{"digest": digest} for digest in new])
    return new


async def waiting_by_gallery(connection: AsyncConnection) -> Counter[str]:
    rows = await connection.execute(_WAITING)
    return Counter(dict(rows.all()))


async def add(connection: AsyncConnection, door: str, messages: Sequence[Json]) -> None:
    if messages:
        await connection.execute(_ADD, [_row(door, message) for message in messages])


async def add_live(
    connection: AsyncConnection, door: str | None, message: Json, holder: str
) -> int:
    row = _row(door, message) | {"holder": holder, "is_live": True}
    return int((await connection.execute(_ADD_ONE, row)).scalar_one())


async def find(connection: AsyncConnection, row: int) -> Stored | None:
    return next(iter(await _stored(connection, _STORED.where(inbox.c.id == row))), None)


async def first_in(connection: AsyncConnection, lane: Lane) -> Stored | None:
    return next(iter(await _stored(connection, _FIRST_IN_LANE, **asdict(lane))), None)


async def parts_of_album(connection: AsyncConnection, lane: Lane, album: str) -> list[Stored]:
    return await _stored(connection, _IN_LANE.where(inbox.c.album == album), **asdict(lane))


async def start(connection: AsyncConnection, row: int, holder: str, understood: Json) -> None:
    values = {
        "holder": holder,
        "message": understood,
        "gallery": understood["gallery"],
        "is_understood": True,
        "is_running": True,
    }
    await connection.execute(_UPDATE, {"row": row} | values)


async def remove(connection: AsyncConnection, rows: Collection[int]) -> None:
    await connection.execute(_REMOVE, {"rows": list(rows)})


async def remove_own(connection: AsyncConnection, rows: Collection[int], holder: str) -> None:
    """Leaves those that another process has taken over."""
    await connection.execute(_REMOVE_OWN, {"rows": list(rows), "holder": holder})


async def unattended_lanes(connection: AsyncConnection, doors: Collection[str]) -> list[Lane]:
    """Those whose first message has no holder, longest waiting first."""
    firsts = select(func.min(inbox.c.id)).group_by(inbox.c.door, inbox.c.place)
    query = select(inbox.c.door, inbox.c.place).where(
        inbox.c.id.in_(firsts), inbox.c.door.in_(doors), inbox.c.holder.is_(None)
    )
    return [Lane(*row) for row in await connection.execute(query.order_by(inbox.c.id))]


async def waiting_by_holder(connection: AsyncConnection) -> dict[str | None, int]:
    rows = await connection.execute(select(inbox.c.holder, func.count()).group_by(inbox.c.holder))
    return dict(rows.all())


async def release_after_crash(connection: AsyncConnection, holder: str) -> None:
    """Every message that was running is a suspect."""
    theirs = inbox.c.holder == holder
    await connection.execute(delete(inbox).where(theirs, inbox.c.door.is_(None)))
    await _release(
        connection, theirs, crashes=inbox.c.crashes + case((inbox.c.is_running, 1), else_=0)
    )


async def release(connection: AsyncConnection, holder: str, door: str) -> None:
    await _release(connection, inbox.c.holder == holder, inbox.c.door == door)


async def album_command(connection: AsyncConnection, album: str) -> tuple[str, str] | None:
    query = select(album_commands).where(album_commands.c.album == album)
    row = (await connection.execute(query)).first()
    return (row.command, row.argument) if row else None


async def set_album_command(connection: AsyncConnection, whole: Json) -> None:
    await connection.execute(delete(album_commands).where(album_commands.c.album == whole["album"]))
    columns = "album", "gallery", "sender", "command", "argument"
    await connection.execute(insert(album_commands), {column: whole[column] for column in columns})


async def delete_expired_traces(connection: AsyncConnection) -> None:
    for table, seconds in (
        (arrivals, SECONDS_ARRIVALS_ARE_KEPT),
        (album_commands, SECONDS_ALBUM_COMMANDS_ARE_KEPT),
    ):
        await connection.execute(delete(table).where(table.c.created_at < time.time() - seconds))


async def _release(connection: AsyncConnection, *only: ColumnElement[bool], **also: Any) -> None:
    await connection.execute(
        update(inbox).where(*only).values(holder=None, is_live=False, is_running=False, **also)
    )


def _row(door: str | None, message: Json) -> Json:
    row = {column: message[column] for column in ("place", "gallery", "sender", "album")}
    return row | {"door": door, "message": message}


async def _stored(
    connection: AsyncConnection, query: Select[*tuple[Any, ...]], **parameters: object
) -> list[Stored]:
    return [Stored(*row) for row in await connection.execute(query, parameters)]
