"""Limits how many messages are worked on at once, and so how many photos are in memory.

A place has one message under way, and its next one queues behind the other places'.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from bot.chat.messages import Message
from core import limits

SEATS_AT_A_DOOR = 8


@dataclass(frozen=True, slots=True)
class Turn:
    is_alone: bool
    seats: AsyncExitStack

    async def step_aside(self) -> None:
        """For a message that now waits for its platform, which must hold up no other chat."""
        await self.seats.aclose()


class Turns:
    def __init__(self) -> None:
        # Downloads that hang on one platform leave the other its seats.
        self._seats: dict[str | None, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(SEATS_AT_A_DOOR)
        )
        self._suspect = asyncio.Lock()
        # A file of 50 MB is in memory twice as its download ends.
        self._large_file = asyncio.Lock()

    @asynccontextmanager
    async def take(self, door: str | None, *, is_alone: bool) -> AsyncIterator[Turn]:
        """A message that may have caused a crash runs alone, so a second crash blames no other."""
        wanted = [self._seats[door]]
        async with AsyncExitStack() as whole, AsyncExitStack() as seats:
            if is_alone:
                await whole.enter_async_context(self._suspect)
                wanted = list(self._seats.values()) * SEATS_AT_A_DOOR
            await asyncio.gather(*map(seats.enter_async_context, wanted))
            yield Turn(is_alone, seats)

    @asynccontextmanager
    async def room_for_files(self, message: Message, turn: Turn) -> AsyncIterator[None]:
        if all(photo.size < limits.LARGE_FILE_BYTES for photo in message.photos):
            yield
            return
        if not turn.is_alone:
            await turn.step_aside()
        async with self._large_file:
            yield
