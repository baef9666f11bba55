"""Opens the database, brings its schema up to date, and hands out transactions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from core.errors import SetupError
from core.storage.schema import bring_up_to_date

BUSY_SECONDS = 30


class Database:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine
        # SQLite makes a waiting writer poll; a lock lets this process's writers queue instead.
        self._writer = asyncio.Lock()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        """Every query inside sees the same moment."""
        async with self._engine.begin() as connection:
            await connection.exec_driver_sql("BEGIN")
            yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """Commits on leaving. Other writers wait meanwhile, so run no inference inside."""
        async with self._writer, self._engine.begin() as connection:
            await connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @asynccontextmanager
    async def erasing(self) -> AsyncIterator[AsyncConnection]:
        """Like `writing`, and then what was deleted is gone from the write-ahead log too."""
        async with self.writing() as connection:
            yield connection
        async with self._writer, self._engine.connect() as connection:
            await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


@asynccontextmanager
async def open_database(file: Path) -> AsyncIterator[Database]:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(file)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        hide_parameters=True,
    )
    event.listen(engine.sync_engine, "connect", _set_up_connection)
    try:
        await _prepare(engine, file)
        yield Database(engine)
    finally:
        await engine.dispose()


async def _prepare(engine: AsyncEngine, file: Path) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
        async with engine.connect() as connection:
            await connection.run_sync(bring_up_to_date, file)
    except OSError as error:
        raise SetupError(f"The database {file} can't be opened: {error.strerror}.") from error
    except DBAPIError as error:
        raise SetupError(f"The database {file} can't be opened: {error.orig}.") from error


def _set_up_connection(connection: Any, _record: object) -> None:
    connection.cursor().execute("PRAGMA foreign_keys = ON")
    # Or a deleted photo would stay in the file's free pages.
    connection.cursor().execute("PRAGMA secure_delete = ON")
