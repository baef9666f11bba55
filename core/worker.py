"""Keeps decoding and inference off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from core import memory
from core.budget import Budget
from models.host import join_pool, usable_cpus

# Each holds a photo and a network's working memory.
MOST_THREADS = 4

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Worker:
    """A thread for each CPU. Large photos take turns outside those, out of the way."""

    def __init__(self) -> None:
        memory.set_up_allocator()
        self.threads = min(MOST_THREADS, usable_cpus())
        self._jobs = 0
        self._pool = ThreadPoolExecutor(
            self.threads, "vision", initializer=join_pool, initargs=(lambda: self._jobs > 1,)
        )
        self._finishing = asyncio.Semaphore(self.threads)
        self.budget = Budget()

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Jobs run side by side. One that finds its photo large starts again from the top."""
        loop = asyncio.get_running_loop()
        self._jobs += 1
        try:
            return await loop.run_in_executor(self._pool, job, *arguments)
        except memory.OverShareError:
            pass
        finally:
            self._jobs -= 1
        async with self.budget.spare_memory:
            return await asyncio.to_thread(lambda: _with_room(job, *arguments))

    async def finish(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """For brief work on a decoded photo, whose pixels must not queue behind new photos."""
        async with self._finishing:
            return await asyncio.to_thread(job, *arguments)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


def _with_room(job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    memory.return_free_pages()
    try:
        return job(*arguments)
    finally:
        memory.return_free_pages()
