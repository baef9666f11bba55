"""A database on a Postgres server, which several processes may share."""

import asyncio
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sqlalchemy import BigInteger, Column, Connection, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from core.errors import DatabaseUnavailableError, DiskFullError, SetupError, StorageError
from core.storage.engines import BUSY_SECONDS, Peers

if TYPE_CHECKING:
    import asyncpg

CONNECT_SECONDS = 10
QUERY_SECONDS = 120
# The smallest hosted plans allow 20, for all processes together.
CONNECTIONS = 5
WRITERS_LOCK = int.from_bytes(b"whichcat")
# The second timeout frees the lock of a process whose machine has vanished. Both last for one
# transaction, because a connection pooler refuses them at login.
TAKE_WRITERS_TURN = (
    f"SELECT set_config('lock_timeout', '{BUSY_SECONDS}s', true), "
    f"set_config('idle_in_transaction_session_timeout', '{BUSY_SECONDS}s', true), "
    f"pg_advisory_xact_lock({WRITERS_LOCK})"
)
SECONDS_OF_SILENCE = 30
# Frees the locks of a process that hangs or whose machine has vanished. Postgres 13 lacks it.
END_SILENT_SESSION = (
    f"SELECT set_config(name, '{SECONDS_OF_SILENCE}s', false) "
    "FROM pg_settings WHERE name = 'idle_session_timeout'"
)
DISK_FULL = "53100"
# From the manual's appendix of error codes: the connection, a read-only standby, the idle
# timeout, a withdrawn right, resources, the lock timeout, a shutdown, and the operating system.
UNAVAILABLE = ("08", "25006", "25P03", "42501", "53", "55P03", "57", "58")


@dataclass(frozen=True, slots=True)
class PostgresServer:
    label: str
    dsn: str = field(repr=False)
    secrets: list[str] = field(repr=False)

    def create_engine(self) -> AsyncEngine:
        if not find_spec("asyncpg"):
            raise SetupError(
                "DATABASE_URL names Postgres, whose driver is not installed. "
                'In whichcat\'s folder, run: .venv/bin/pip install --editable ".[postgres]"'
            )
        return create_async_engine(
            "postgresql+asyncpg://",
            # asyncpg understands sslmode and its like only as part of a whole URL.
            connect_args={
                "dsn": self.dsn,
                "timeout": CONNECT_SECONDS,
                "command_timeout": QUERY_SECONDS,
            },
            # Whatever the server's default: a writer must see what the one before it committed.
            isolation_level="READ COMMITTED",
            pool_size=CONNECTIONS,
            max_overflow=0,
            pool_pre_ping=True,
            hide_parameters=True,
        )

    def peers(self) -> Peers:
        return _AdvisoryLocks(self)

    async def begin_reading(self, connection: AsyncConnection) -> None:
        await connection.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )

    async def begin_writing(self, connection: AsyncConnection) -> None:
        await connection.exec_driver_sql(TAKE_WRITERS_TURN)

    async def scrub(self, connection: AsyncConnection) -> None:
        """The server alone decides when its pages and its log are overwritten."""

    async def number_after(
        self, connection: AsyncConnection, column: Column[int], last_id: int
    ) -> None:
        sequence = func.pg_get_serial_sequence(column.table.name, column.name)
        await connection.execute(select(func.setval(sequence, literal(last_id, BigInteger))))

    @contextmanager
    def migrating(self, connection: Connection) -> Iterator[None]:
        connection.exec_driver_sql(TAKE_WRITERS_TURN)
        if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise SetupError(
                f"The database {self.label} has the encoding {encoding}, which can't hold every "
                "name. Create one with ENCODING 'UTF8'."
            )
        yield
        connection.commit()

    def fault(self, error: BaseException) -> type[StorageError] | None:
        code = getattr(error, "sqlstate", None) or ""
        if code == DISK_FULL:
            return DiskFullError
        return DatabaseUnavailableError if code.startswith(UNAVAILABLE) else None


class _AdvisoryLocks:
    """On one connection outside the pool."""

    def __init__(self, server: PostgresServer) -> None:
        self._server = server
        self._session: asyncpg.Connection | None = None
        self._held: set[str] = set()
        self._one_query = asyncio.Lock()

    async def try_lock(self, name: str) -> bool:
        async with self._one_query:
            # Postgres counts how often a lock was taken, and wants as many releases.
            if self._holds(name):
                await self._ask("SELECT 1")
            elif await self._ask("SELECT pg_try_advisory_lock($1)", _number_of(name)):
                self._held.add(name)
            return self._holds(name)

    async def unlock(self, name: str) -> None:
        async with self._one_query:
            if self._holds(name):
                self._held.remove(name)
                with suppress(DatabaseUnavailableError):
                    await self._ask("SELECT pg_advisory_unlock($1)", _number_of(name))

    async def aclose(self) -> None:
        if self._session:
            self._session.terminate()

    def _holds(self, name: str) -> bool:
        return name in self._held and bool(self._session and not self._session.is_closed())

    async def _ask(self, query: str, *arguments: int) -> Any:
        import asyncpg

        try:
            if not self._session or self._session.is_closed():
                self._held.clear()
                self._session = await asyncpg.connect(
                    self._server.dsn, timeout=CONNECT_SECONDS, command_timeout=CONNECT_SECONDS
                )
                await self._session.execute(END_SILENT_SESSION)
            return await self._session.fetchval(query, *arguments)
        except (
            OSError,
            asyncpg.PostgresError,
            asyncpg.InterfaceError,
            asyncpg.InternalClientError,
        ) as error:
            await self.aclose()
            raise DatabaseUnavailableError(
                f"The database {self._server.label} can't be used: {type(error).__name__}."
            ) from error


def _number_of(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
