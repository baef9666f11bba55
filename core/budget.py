"""Rations memory: how many messages are worked on at once, and which has room for a large file."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum, auto

from core import limits

# In a busy bot, most slots hold a decoded photo that waits for the database.
SLOTS = 4


class Need(Enum):
    TEXT = auto()
    FILES = auto()
    EVERYTHING = auto()
    """For work that may have crashed the process, so that a second crash blames no other."""


class Budget:
    def __init__(self) -> None:
        # Downloads that hang hold up neither text nor another source.
        self.slots: dict[str | None, dict[Need, asyncio.Semaphore]] = defaultdict(
            lambda: {need: asyncio.Semaphore(SLOTS) for need in (Need.TEXT, Need.FILES)}
        )
        self.everything = asyncio.Semaphore()
        self.large_file = asyncio.Semaphore()
        self.spare_memory = asyncio.Semaphore()
        """For decoding a large photo, or for a large file's download, which ends in a copy."""


class Reservation:
    """What one message holds of the budget. Those who wait are served in order."""

    def __init__(self, budget: Budget, source: str | None) -> None:
        self._budget = budget
        self._slots = budget.slots[source]
        self._need: Need | None = None
        self._held: list[asyncio.Semaphore] = []

    async def try_take(self, need: Need) -> bool:
        """Never waits."""
        if need is not self._need:
            self.release()
            if need is Need.EVERYTHING or self._slots[need].locked():
                return False
            await self.take(need)
        return True

    async def take(self, need: Need) -> None:
        if need is Need.EVERYTHING:
            await self._budget.everything.acquire()
        self._need = need
        await self.resume()

    def pause(self) -> None:
        """While the message waits for its platform, with no file in memory."""
        while self._held:
            self._held.pop().release()

    async def resume(self) -> None:
        if self._need and not self._held:
            await self._take_slots(self._need)

    def release(self) -> None:
        self.pause()
        if self._need is Need.EVERYTHING:
            self._budget.everything.release()
        self._need = None

    @asynccontextmanager
    async def downloading(self, size: int) -> AsyncIterator[None]:
        """A large file's room is held in place of a slot, until a pause or the next download."""
        is_large = size >= limits.LARGE_FILE_BYTES
        if is_large or self._budget.large_file in self._held:
            self.pause()
        if not is_large:
            await self.resume()
            yield
            return
        await self._hold(self._budget.large_file)
        if self._need is Need.EVERYTHING:
            await self._take_slots(self._need)
        async with self._budget.spare_memory:
            yield

    async def _take_slots(self, need: Need) -> None:
        if need is Need.EVERYTHING:
            every = [each for slots in self._budget.slots.values() for each in slots.values()]
            # Asked for one by one, each would queue behind the whole backlog.
            await asyncio.gather(*map(self._hold, every * SLOTS))
        else:
            await self._hold(self._slots[need])

    async def _hold(self, semaphore: asyncio.Semaphore) -> None:
        await semaphore.acquire()
        self._held.append(semaphore)
