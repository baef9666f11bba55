"""Ways to wait: for a stop, for another try, and for tasks."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextvars import Context
from typing import Any, TypeVar

LONGEST_RETRY_SECONDS = 30

Result = TypeVar("Result")

log = logging.getLogger(__name__)


async def until_stopped(stop: asyncio.Event, work: Coroutine[Any, Any, None]) -> None:
    """Returns when either is done, raising what the work raised. Work that is left is cancelled."""
    working, stopped = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([working, stopped], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        stopped.cancel()
        await asyncio.wait([working, stopped])
    if not working.cancelled():
        working.result()


def pauses(longest: float) -> Iterator[float]:
    """Seconds to wait after each failure in a row."""
    pause = 0.25
    while True:
        yield pause
        pause = min(2 * pause, longest)


async def retrying(
    service: str,
    call: Callable[[], Awaitable[Result]],
    is_transient: Callable[[Exception], bool],
    tries: float = math.inf,
) -> Result:
    retries = pauses(LONGEST_RETRY_SECONDS)
    while True:
        try:
            return await call()
        except Exception as error:
            if not (tries := tries - 1) or not is_transient(error):
                raise
            cause = str(error) or type(error).__name__
            log.warning("%s can't be reached (%s). Trying again.", service, cause)
            await asyncio.sleep(next(retries))


class Tasks:
    """Background work that deals with its own errors."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def start(
        self, work: Coroutine[Any, Any, None], context: Context | None = None
    ) -> asyncio.Task[None]:
        task = asyncio.create_task(work, context=context)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def drain(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await self.drain()
