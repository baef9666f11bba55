"""A database in a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_plus, unquote_plus

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import URL, Column, Connection, event
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from core.errors import DatabaseUnavailableError, DiskFullError, StorageError
from core.storage.engines import BUSY_SECONDS, Peers

CONNECTIONS = 3
PRIMARY_CODE = 0xFF
FAULTS: dict[int, type[StorageError]] = {
    sqlite3.SQLITE_FULL: DiskFullError,
    sqlite3.SQLITE_BUSY: DatabaseUnavailableError,
    sqlite3.SQLITE_CANTOPEN: DatabaseUnavailableError,
    sqlite3.SQLITE_CORRUPT: DatabaseUnavailableError,
    sqlite3.SQLITE_IOERR: DatabaseUnavailableError,
    sqlite3.SQLITE_NOTADB: DatabaseUnavailableError,
    sqlite3.SQLITE_READONLY: DatabaseUnavailableError,
}


@dataclass(frozen=True, slots=True)
class SqliteFile:
    path: Path

    @property
    def label(self) -> str:
        return str(self.path)

    @property
    def secrets(self) -> list[str]:
        return []

    def create_engine(self) -> AsyncEngine:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(self.path.absolute())),
            # Left to begin transactions, the driver would begin none for reading.
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            # A connection forgets its cached pages whenever another has written.
            pool_use_lifo=True,
            # Each has a thread and a cache of its own.
            pool_size=CONNECTIONS,
            max_overflow=0,
            hide_parameters=True,
        )
        event.listen(engine.sync_engine, "connect", _configure)
        return engine

    def peers(self) -> Peers:
        return _FileLocks(self.path)

    async def begin_reading(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql("BEGIN")

    async def begin_writing(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql("BEGIN IMMEDIATE")

    async def scrub(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    async def number_after(
        self, connection: AsyncConnection, column: Column[int], last_id: int
    ) -> None:
        table = column.table.name
        await connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        await connection.exec_driver_sql(
            "INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last_id)
        )

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        with FileLock(f"{self.path}.lock"):
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            # A migration may rebuild a table, and dropping the old one must not cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield
            connection.commit()
            connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def fault(self, error: BaseException) -> type[StorageError] | None:
        code = getattr(error, "sqlite_errorcode", 0)
        # This is how a full disk shows when the write-ahead log's index can't grow.
        if code == sqlite3.SQLITE_IOERR_SHMSIZE:
            return DiskFullError
        return FAULTS.get(code & PRIMARY_CODE)


class _FileLocks:
    """The operating system's locks, on files beside the database."""

    def __init__(self, database: Path) -> None:
        self._folder = database.with_name(f".{database.name}.locks")
        self._held: dict[str, BaseFileLock] = {}

    async def try_lock(self, name: str) -> bool:
        if name not in self._held:
            lock = FileLock(self._folder / quote_plus(name))
            try:
                lock.acquire(blocking=False)
            except Timeout:
                return False
            except OSError as error:
                raise DatabaseUnavailableError(
                    f"The folder {self._folder} can't be used: {error.strerror}."
                ) from error
            self._held[name] = lock
        return True

    async def unlock(self, name: str) -> None:
        if lock := self._held.pop(name, None):
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()

    async def aclose(self) -> None:
        """Also clears away the files of processes that were killed."""
        for name in {*self._held, *(unquote_plus(file.name) for file in self._folder.glob("*"))}:
            with suppress(DatabaseUnavailableError):
                await self.try_lock(name)
            await self.unlock(name)


def _configure(connection: DBAPIConnection, _record: object) -> None:
    cursor = connection.cursor()
    cursor.execute("PRAGMA foreign_keys = ON")
    # Or a deleted photo would stay in the file's free pages.
    cursor.execute("PRAGMA secure_delete = ON")
    # Some builds default to NORMAL, with which a power cut can undo a commit.
    cursor.execute("PRAGMA synchronous = FULL")
    cursor.close()
