"""Queries on the journal of changes, from which they can be undone."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.entities import Change, Kind, PastChange
from core.storage.galleries import in_gallery
from core.storage.receipts import note_change
from core.storage.tables import change_steps, changes


@dataclass(frozen=True, slots=True)
class Step:
    """Rows of one table that had the same values before, and have the same values after."""

    table: str
    ids: list[int]
    before: dict[str, Any]
    after: dict[str, Any]


async def record(
    connection: AsyncConnection, gallery_id: int, change: Change, steps: Sequence[Step]
) -> None:
    if change.id is None:
        row = {
            "gallery_id": gallery_id,
            "sender": change.actor.sender,
            "kind": change.kind,
            "names": list(change.names),
            "is_reversal": change.is_reversal,
        }
        change.id = await connection.scalar(insert(changes).returning(changes.c.id), row)
        await note_change(connection, change.id)
    await connection.execute(
        insert(change_steps), [{"change_id": change.id, "step": asdict(step)} for step in steps]
    )


async def steps_to_reverse(connection: AsyncConnection, change_id: int) -> list[Step]:
    query = select(change_steps.c.step).where(change_steps.c.change_id == change_id)
    steps = await connection.scalars(query.order_by(change_steps.c.id.desc()))
    return [Step(**step) for step in steps]


async def mark_undone(connection: AsyncConnection, change_id: int, request: str) -> None:
    await connection.execute(
        update(changes).where(changes.c.id == change_id).values(undone_by=request)
    )


async def standing(connection: AsyncConnection, key: str) -> list[PastChange]:
    """Newest first."""
    return await _recent(connection, key, changes.c.undone_by.is_(None))


async def latest_standing(
    connection: AsyncConnection, key: str, only_of: str | None
) -> PastChange | None:
    """Passes over reversals, so that undoing again goes further back."""
    whose = [changes.c.sender == only_of] if only_of else []
    return await _first(
        connection, key, changes.c.undone_by.is_(None), ~changes.c.is_reversal, *whose
    )


async def find_change(connection: AsyncConnection, key: str, change_id: int) -> PastChange | None:
    return await _first(connection, key, changes.c.id == change_id)


async def undone_by(connection: AsyncConnection, key: str, request: str) -> PastChange | None:
    return await _first(connection, key, changes.c.undone_by == request)


async def _first(
    connection: AsyncConnection, key: str, *only: ColumnElement[bool]
) -> PastChange | None:
    return next(iter(await _recent(connection, key, *only, most=1)), None)


async def _recent(
    connection: AsyncConnection, key: str, *only: ColumnElement[bool], most: int | None = None
) -> list[PastChange]:
    query = select(changes).where(
        in_gallery(changes.c.gallery_id, key),
        changes.c.created_at >= time.time() - limits.DAYS_KEPT * limits.SECONDS_A_DAY,
        *only,
    )
    return [
        PastChange(
            row.id,
            row.sender,
            Kind(row.kind),
            row.names,
            row.is_reversal,
            row.undone_by is not None,
            row.created_at,
        )
        for row in await connection.execute(query.order_by(changes.c.id.desc()).limit(most))
    ]
