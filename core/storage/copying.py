"""Copies every row of one database into an empty one, of either kind."""

import time

from sqlalchemy import Table, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.entities import Totals
from core.progress import Track
from core.storage.database import Database
from core.storage.engines import Backend
from core.storage.galleries import IS_REGISTERED
from core.storage.tables import catalogues, cats, galleries, heads, inbox, metadata

ROWS_AT_ONCE = 200


async def totals_of(database: Database) -> Totals:
    counts = (
        select(func.count(galleries.c.id)),
        select(func.count(cats.c.id)).where(IS_REGISTERED),
        select(func.count(heads.c.cat_id)),
        select(func.count(catalogues.c.id)),
    )
    async with database.reading() as connection:
        return Totals(*[(await connection.execute(count)).scalar_one() for count in counts])


async def copy_if_empty(source: Database, target: Database, track: Track) -> bool:
    """One moment of the source, all or nothing. Rows keep the ids that buttons and undo hold."""
    # A restored message would make its change again, long after it was answered.
    tables = [table for table in metadata.sorted_tables if table is not inbox]
    async with source.reading() as reading, target.writing() as writing:
        empty = [
            table for table in tables if not await writing.scalar(select(select(table).exists()))
        ]
        if galleries not in empty or catalogues not in empty:
            return False
        # A bot that has only been started keeps its own notes on waiting messages.
        for table in track(empty, "Copying tables"):
            rows = await reading.stream(select(table).order_by(*table.primary_key))
            async for part in rows.mappings().partitions(ROWS_AT_ONCE):
                await writing.execute(insert(table), [dict(row) for row in part])
        await _leave_the_source_behind(writing, target.backend, tables)
    return True


async def _leave_the_source_behind(
    connection: AsyncConnection, backend: Backend, tables: list[Table]
) -> None:
    """The source may have gone on since, and chats and caches remember its ids and revisions.

    None of those may come to mean something else, so counting goes on from the clock.
    """
    now = int(time.time() * 1000)
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            highest = await connection.scalar(select(func.max(column)))
            await backend.number_after(connection, column, max(now, highest or 0))
    for table in (galleries, cats, catalogues):
        await connection.execute(update(table).where(table.c.revision > 0).values(revision=now))
