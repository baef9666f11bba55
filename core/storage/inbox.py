"""Queries on the messages that wait for an answer."""

import time
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, bindparam, case, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.storage.conversations import Json
from core.storage.tables import album_commands, arrivals, inbox

# Telegram repeats an update for one day at most.
SECONDS_ARRIVALS_ARE_KEPT = 2 * limits.SECONDS_A_DAY
SECONDS_ALBUM_COMMANDS_ARE_KEPT = 60 * 60


@dataclass(frozen=True, slots=True)
class Address:
    """The messages that came to one account from one place are answered one after another."""

    account: str | None
    place: str


@dataclass(frozen=True, slots=True)
class Stored:
    id: int
    message: Json
    process: str | None
    is_understood: bool
    crashes: int
    change_id: int | None
    has_erased: bool
    created_at: float


# Each message runs these, and building a statement takes longer than running it.
_KNOWN = select(arrivals.c.digest).where(arrivals.c.digest.in_(bindparam("digests")))
_ADD_ARRIVAL = insert(arrivals)
_WAITING = select(inbox.c.gallery, func.count()).group_by(inbox.c.gallery)
_ADD = insert(inbox).returning(inbox.c.id, sort_by_parameter_order=True)
_STORED = select(*(inbox.c[field.name] for field in fields(Stored))).order_by(inbox.c.id)
_AT_ADDRESS = _STORED.where(
    inbox.c.account.is_not_distinct_from(bindparam("account")), inbox.c.place == bindparam("place")
)
_FIRST_AT_ADDRESS = _AT_ADDRESS.limit(1)
_UPDATE = update(inbox).where(inbox.c.id == bindparam("row"))
_REMOVE = delete(inbox).where(inbox.c.id.in_(bindparam("rows")))
_REMOVE_OWN = _REMOVE.where(inbox.c.process.is_(None) | (inbox.c.process == bindparam("process")))


async def note_arrivals(connection: AsyncConnection, digests: set[str]) -> set[str]:
    """Gives those that were known already."""
    if not digests:
        return set()
    known = set(await connection.scalars(_KNOWN, {"digests": list(digests)}))
    if new := digests - known:
        await connection.execute(_ADD_ARRIVAL, [{"digest": digest} for digest in new])
    return known


async def waiting_by_gallery(connection: AsyncConnection) -> Counter[str]:
    rows = await connection.execute(_WAITING)
    return Counter(dict(rows.all()))


async def add(
    connection: AsyncConnection,
    account: str | None,
    messages: Sequence[Json],
    process: str | None = None,
) -> list[int]:
    rows = [
        {column: message[column] for column in ("place", "gallery", "sender", "album")}
        | {"account": account, "message": message, "process": process}
        for message in messages
    ]
    return list(await connection.scalars(_ADD, rows)) if rows else []


async def find(connection: AsyncConnection, row: int) -> Stored | None:
    found = (await connection.execute(_STORED.where(inbox.c.id == row))).first()
    return Stored(*found) if found else None


async def first_at(connection: AsyncConnection, address: Address) -> Stored | None:
    found = (await connection.execute(_FIRST_AT_ADDRESS, asdict(address))).first()
    return Stored(*found) if found else None


async def parts_of_album(connection: AsyncConnection, address: Address, album: str) -> list[Stored]:
    rows = await connection.execute(_AT_ADDRESS.where(inbox.c.album == album), asdict(address))
    return [Stored(*row) for row in rows]


async def start(connection: AsyncConnection, row: int, process: str, understood: Json) -> None:
    values = {
        "process": process,
        "message": understood,
        "gallery": understood["gallery"],
        "is_understood": True,
        "is_running": True,
    }
    await connection.execute(_UPDATE, {"row": row} | values)


async def remove(connection: AsyncConnection, rows: Collection[int]) -> None:
    await connection.execute(_REMOVE, {"rows": list(rows)})


async def remove_own(connection: AsyncConnection, rows: Collection[int], process: str) -> None:
    """Leaves those that another process has taken over."""
    await connection.execute(_REMOVE_OWN, {"rows": list(rows), "process": process})


async def unattended(connection: AsyncConnection) -> list[Address]:
    """Those whose first message has no process, longest waiting first."""
    firsts = select(func.min(inbox.c.id)).group_by(inbox.c.account, inbox.c.place)
    query = select(inbox.c.account, inbox.c.place).where(
        inbox.c.id.in_(firsts), inbox.c.process.is_(None)
    )
    return [Address(*row) for row in await connection.execute(query.order_by(inbox.c.id))]


async def waiting_by_process(connection: AsyncConnection) -> dict[str | None, int]:
    rows = await connection.execute(select(inbox.c.process, func.count()).group_by(inbox.c.process))
    return dict(rows.all())


async def release_after_crash(connection: AsyncConnection, process: str) -> None:
    """Every message that was running is a suspect."""
    theirs = inbox.c.process == process
    await connection.execute(delete(inbox).where(theirs, inbox.c.account.is_(None)))
    await _release(
        connection, theirs, crashes=inbox.c.crashes + case((inbox.c.is_running, 1), else_=0)
    )


async def release(connection: AsyncConnection, process: str, account: str | None) -> None:
    await _release(connection, inbox.c.process == process, inbox.c.account == account)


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
        update(inbox).where(*only).values(process=None, is_running=False, **also)
    )
