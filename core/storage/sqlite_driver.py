"""aiosqlite with one trip to its thread for a statement, or none in a brief transaction.

Its own cursor makes four: to open, execute, fetch and close. Each costs more than a usual query.
"""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import aiosqlite

from core.storage.backend import BUSY_SECONDS, Effort

# Few, because the rows of a streamed query can hold pictures.
ROWS_READ_AHEAD = 32


@dataclass(slots=True)
class _Plan:
    """Of the current transaction."""

    opening: Sequence[str] = ()
    is_writing: bool = True
    is_brief: bool = False


class ThreadedConnection(aiosqlite.Connection):
    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        super().__init__(connect, ROWS_READ_AHEAD)
        # As SQLAlchemy does for its own, so that one left open cannot keep the process alive.
        self._thread.daemon = True
        self._plan = _Plan()

    def begin_with_next(self, effort: Effort, *, is_writing: bool) -> None:
        """The statements that begin a transaction travel with the first one inside it."""
        # With a write-ahead log, NORMAL leaves a commit's syncing to the next one that is FULL.
        syncing = f"PRAGMA synchronous = {'NORMAL' if effort is Effort.PROVISIONAL else 'FULL'}"
        opening = [syncing, "BEGIN IMMEDIATE"] if is_writing else ["BEGIN"]
        self._plan = _Plan(opening, is_writing, is_brief=effort is not Effort.USUAL)

    def cursor(self) -> "_Cursor":  # type: ignore[override]
        return _Cursor(self._conn, self._in_transaction)

    async def commit(self) -> None:
        plan, self._plan = self._plan, _Plan()
        # A writer's commit can wait for the disk, also a provisional one at a checkpoint.
        if plan.is_writing:
            await super().commit()
        else:
            self._conn.commit()

    async def rollback(self) -> None:
        """The pool asks for this after every commit too."""
        self._plan = _Plan()
        if self.in_transaction:
            await super().rollback()

    async def _in_transaction(self, step: Callable[..., Any], *arguments: Any) -> Any:
        plan = self._plan

        def begin_and_step() -> Any:
            self._begin(plan)
            return step(*arguments)

        if plan.is_brief and self._begin_without_waiting(plan):
            return step(*arguments)
        return await self._execute(begin_and_step)  # type: ignore[no-untyped-call]

    def _begin(self, plan: _Plan) -> None:
        for statement in plan.opening:
            self._conn.execute(statement)
        plan.opening = ()

    def _begin_without_waiting(self, plan: _Plan) -> bool:
        """False while another process writes. The thread then does the waiting."""
        if not plan.opening:
            return True
        self._conn.execute("PRAGMA busy_timeout = 0")
        try:
            self._begin(plan)
        except sqlite3.OperationalError:
            return False
        finally:
            self._conn.execute(f"PRAGMA busy_timeout = {1000 * BUSY_SECONDS}")
        return True


class _Cursor:
    """What SQLAlchemy's adapter asks of a cursor."""

    def __init__(self, connection: sqlite3.Connection, run: Callable[..., Any]) -> None:
        self._cursor = connection.cursor()
        self._run = run
        self._rows: deque[Any] = deque()
        self._is_running = False
        """SQLite lets go of a statement's locks once its last row is read."""

    async def __aenter__(self) -> Self:
        return self

    @property
    def description(self) -> Any:
        return self._cursor.description

    @property
    def rowcount(self) -> int:
        return self._cursor.rowcount

    @property
    def lastrowid(self) -> int | None:
        return self._cursor.lastrowid

    async def execute(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        self._rows.clear()
        await self._read(lambda: self._cursor.execute(statement, parameters), ROWS_READ_AHEAD)

    async def executemany(self, statement: str, parameters: Iterable[Sequence[Any]]) -> None:
        await self._run(self._cursor.executemany, statement, parameters)

    async def fetchone(self) -> Any:
        return next(iter(await self.fetchmany(1)), None)

    async def fetchmany(self, size: int | None = None) -> list[Any]:
        size = size or self._cursor.arraysize
        if self._is_running and len(self._rows) < size:
            await self._read(lambda: self._cursor, size - len(self._rows))
        return [self._rows.popleft() for _ in range(min(size, len(self._rows)))]

    async def fetchall(self) -> list[Any]:
        rows, self._rows = list(self._rows), deque()
        if self._is_running:
            rows += await self._run(self._cursor.fetchall)
            self._is_running = False
        return rows

    async def close(self) -> None:
        if self._is_running:
            await self._run(self._cursor.close)
            self._is_running = False

    async def _read(self, source: Callable[[], sqlite3.Cursor], most: int) -> None:
        # Set first, since the thread goes on when the caller is cancelled.
        self._is_running = True
        rows = await self._run(lambda: source().fetchmany(most))
        self._rows += rows
        self._is_running = len(rows) == most
