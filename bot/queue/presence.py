"""Shows the other processes that this one lives, and frees the messages of those that don't."""

import asyncio
import logging
import secrets
import time
from collections.abc import Iterable
from contextlib import suppress

from core.errors import StorageError
from core.storage import inbox
from core.storage.database import Database

SECONDS_BETWEEN_HEARTBEATS = 1
# When the database restarts, the living lose their locks too.
SECONDS_TO_RECONNECT = 5

log = logging.getLogger(__name__)


class Presence:
    def __init__(self, database: Database) -> None:
        self.name = f"process {secrets.token_hex(8)}"
        self.peers = database.backend.peers()
        self._database = database
        self._may_judge_from = 0.0

    async def keep_up(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_HEARTBEATS)
            with suppress(StorageError):
                await self._try_lock(self.name)

    async def free_messages_of_the_dead(self, processes: Iterable[str | None]) -> None:
        for process in filter(None, set(processes) - {self.name}):
            if time.monotonic() >= self._may_judge_from and await self._try_lock(process):
                try:
                    async with self._database.writing() as connection:
                        await inbox.release_after_crash(connection, process)
                finally:
                    await self.peers.unlock(process)
                log.warning("Taking over the messages of a process that has ended")

    async def _try_lock(self, name: str) -> bool:
        try:
            return await self.peers.try_lock(name)
        except StorageError:
            self._may_judge_from = time.monotonic() + SECONDS_TO_RECONNECT
            raise
