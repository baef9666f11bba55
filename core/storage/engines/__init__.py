"""What differs between the kinds of database. Tables, queries and migrations are the same."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Column, Connection
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from core.errors import StorageError

BUSY_SECONDS = 30
"""How long a writer waits for another process's."""


class Peers(Protocol):
    """How the processes that share a database take locks."""

    async def try_lock(self, name: str) -> bool:
        """Whether this process holds it now. A lock ends with its process, or with its connection.

        So a holder asks again every few seconds. Raises a `StorageError` when there is no telling.
        """

    async def unlock(self, name: str) -> None: ...

    async def aclose(self) -> None: ...


class Backend(Protocol):
    @property
    def label(self) -> str:
        """Where the database is, without a password."""

    @property
    def secrets(self) -> list[str]: ...

    def create_engine(self) -> AsyncEngine: ...

    def peers(self) -> Peers: ...

    async def begin_reading(self, connection: AsyncConnection) -> None: ...

    async def begin_writing(self, connection: AsyncConnection) -> None:
        """Keeps out every other writer, in any process, from the first statement to the end."""

    async def scrub(self, connection: AsyncConnection) -> None:
        """Removes the traces of deleted rows, as far as a client can."""

    async def number_after(
        self, connection: AsyncConnection, column: Column[int], last_id: int
    ) -> None:
        """Sets the counter that gives new rows their ids."""

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """One transaction, and one process at a time."""

    def fault(self, error: BaseException) -> type[StorageError] | None:
        """What an error of the driver's means. None if the query is to blame."""
