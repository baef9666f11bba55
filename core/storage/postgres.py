"""A database on a Postgres server, which several processes may share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec

from sqlalchemy import BigInteger, Column, Connection, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from core.errors import DatabaseUnavailableError, DiskFullError, SetupError, StorageError
from core.storage.backend import BUSY_SECONDS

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
