"""Keeps a message that waits for its platform from holding up other chats."""

import asyncio
import logging
import sys
from collections.abc import Awaitable

from bot.chat.messages import Attachment, Channel, Reply, TryAgainError
from bot.queue.waiting import LONGEST_RETRY_SECONDS, pauses
from core.budget import Reservation
from core.errors import DownloadError, WhichcatError

TRIES_OF_A_DOWNLOAD = 3
DOWNLOAD_SECONDS = 30
SLOWEST_BYTES_A_SECOND = 250_000

log = logging.getLogger(__name__)


class BudgetedChannel:
    """Memory is reserved while a file comes in, and given back for every other wait."""

    def __init__(self, channel: Channel, reservation: Reservation) -> None:
        self.platform = channel.platform
        self._channel = channel
        self._reservation = reservation
        self._interim: asyncio.Task[int | None] | None = None

    async def download(self, attachment: Attachment) -> bytes:
        # The libraries time out only on silence, and a download can trickle.
        seconds = DOWNLOAD_SECONDS + attachment.size / SLOWEST_BYTES_A_SECOND
        failures, retries = 0, pauses(LONGEST_RETRY_SECONDS)
        while True:
            try:
                async with self._reservation.downloading(attachment.size), asyncio.timeout(seconds):
                    return await self._channel.download(attachment)
            except (TryAgainError, TimeoutError) as error:
                cause = error.__cause__ if isinstance(error, TryAgainError) else error
                log.warning("A download failed: %s", type(cause).__name__)
                asked_wait = error.seconds if isinstance(error, TryAgainError) else 0
                if not asked_wait and (failures := failures + 1) == TRIES_OF_A_DOWNLOAD:
                    raise DownloadError from error
            self._reservation.pause()
            await asyncio.sleep(asked_wait or next(retries))

    async def send(self, reply: Reply) -> int | None:
        if reply.is_interim and not self._interim:
            self._interim = asyncio.create_task(self._channel.send(reply))
            return None
        # A handler that explains an error still has it, and the file in its traceback.
        if isinstance(error := sys.exception(), WhichcatError):
            error.alone()
        self._reservation.pause()
        interim, self._interim = self._interim, None
        if interim:
            await interim
        return await self._channel.send(reply)

    async def is_from_admin(self) -> bool:
        return await self._looked_up(self._channel.is_from_admin())

    async def sees_every_photo(self) -> bool:
        return await self._looked_up(self._channel.sees_every_photo())

    def close(self) -> None:
        if self._interim:
            self._interim.cancel()

    async def _looked_up(self, question: Awaitable[bool]) -> bool:
        self._reservation.pause()
        answer = await question
        await self._reservation.resume()
        return answer
