"""How the processes that share a database take locks."""

import asyncio
import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import quote_plus, unquote_plus

from filelock import BaseFileLock, FileLock, Timeout

from core.errors import DatabaseUnavailableError
from core.storage.backend import Backend
from core.storage.postgres import CONNECT_SECONDS, PostgresServer

if TYPE_CHECKING:
    import asyncpg

SECONDS_OF_SILENCE = 30
# Frees the locks of a process that hangs or whose machine has vanished. Postgres 13 lacks it.
END_SILENT_SESSION = (
    f"SELECT set_config(name, '{SECONDS_OF_SILENCE}s', false) "
    "FROM pg_settings WHERE name = 'idle_session_timeout'"
)


class Peers(Protocol):
    async def try_lock(self, name: str) -> bool:
        """Whether this process holds it now. A lock ends with its process, or with its connection.

        So a holder asks again every few seconds. Raises a `StorageError` when there is no telling.
        """

    async def unlock(self, name: str) -> None: ...

    async def aclose(self) -> None: ...


def peers_of(backend: Backend) -> Peers:
    if isinstance(backend, PostgresServer):
        return _PostgresPeers(backend)
    return _FilePeers(Path(backend.label))


class _PostgresPeers:
    """Advisory locks, on one connection outside the pool."""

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


class _FilePeers:
    """The operating system's locks, on files beside a SQLite database."""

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


def _number_of(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
