"""Opens the database, brings its schema up to date, and hands out transactions."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, exc, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from core.errors import DatabaseUnavailableError, NewerDatabaseError, SetupError, StorageError
from core.storage.engines import Backend
from core.storage.receipts import require_held

MIGRATIONS = Path(__file__).parent / "migrations"

log = logging.getLogger(__name__)
# A chat is not told the cause, so a server logs it. A command prints the error itself.
log.addHandler(logging.NullHandler())


class Database:
    """A transaction raises a `StorageError` while the database fails, and a later one works."""

    def __init__(self, backend: Backend, engine: AsyncEngine) -> None:
        self.backend = backend
        self._engine = engine
        # This process's writers queue here, where they neither poll nor hold a connection.
        self._writer = asyncio.Lock()

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[AsyncConnection]:
        """Every query inside sees the same moment."""
        async with self._connected() as connection:
            await self.backend.begin_reading(connection)
            yield connection

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[AsyncConnection]:
        """Commits on leaving. Other writers wait meanwhile, so run no inference inside."""
        async with self._writer, self._connected() as connection:
            await self.backend.begin_writing(connection)
            await require_held(connection)
            yield connection

    @asynccontextmanager
    async def erasing(self) -> AsyncIterator[AsyncConnection]:
        """Like `writing`, and then what was deleted is gone from SQLite's write-ahead log too."""
        async with self.writing() as connection:
            yield connection
        async with self._writer, self._connected() as connection:
            await self.backend.scrub(connection)

    async def migrate(self) -> None:
        try:
            async with self._connected() as connection:
                await connection.run_sync(_bring_up_to_date, self.backend)
        except exc.DBAPIError as error:
            raise SetupError(_failure(self.backend, error)) from error

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[AsyncConnection]:
        try:
            connection = await self._engine.connect()
        # A port beyond 65535 overflows.
        except (exc.DBAPIError, exc.TimeoutError, OSError, OverflowError) as error:
            raise self._reported(self._fault(error) or DatabaseUnavailableError, error) from error
        try:
            try:
                yield connection
                await connection.commit()
            finally:
                # A cancelled task must still give its connection back.
                await asyncio.shield(connection.close())
        except (exc.DBAPIError, ConnectionError, TimeoutError) as error:
            if fault := self._fault(error):
                raise self._reported(fault, error) from error
            raise

    def _fault(self, error: Exception) -> type[StorageError] | None:
        if not isinstance(error, exc.DBAPIError) or error.connection_invalidated:
            return DatabaseUnavailableError
        return self.backend.fault(error.orig or error)

    def _reported(self, fault: type[StorageError], error: Exception) -> StorageError:
        log.warning("%s", failure := _failure(self.backend, error))
        return fault(failure)


@asynccontextmanager
async def open_database(backend: Backend) -> AsyncIterator[Database]:
    try:
        engine = backend.create_engine()
    except OSError as error:
        raise SetupError(_failure(backend, error)) from error
    try:
        database = Database(backend, engine)
        await database.migrate()
        yield database
    finally:
        await engine.dispose()


def _failure(backend: Backend, error: Exception) -> str:
    """The driver's own words, without the query."""
    cause = str(getattr(error, "orig", error)) or "it did not answer in time"
    return f"The database {backend.label} can't be used: {cause.splitlines()[0].rstrip('.')}."


def known_revisions() -> list[str]:
    """Each migration's file name starts with its revision, so this needs no slow import."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection, backend: Backend) -> str | None:
    revision: str | None = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in known_revisions():
        raise NewerDatabaseError(
            f"The database {backend.label} comes from a newer whichcat, or from another program. "
            "It was left untouched. Upgrade whichcat, or point DATABASE_URL elsewhere."
        )
    return revision


def _bring_up_to_date(connection: Connection, backend: Backend) -> None:
    if stored_revision(connection, backend) == known_revisions()[-1]:
        return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with backend.migrating(connection):
        command.upgrade(config, "head")
