"""Where adapters deliver messages. Each place's are answered in order, and places take turns."""

import asyncio
import logging
from weakref import WeakValueDictionary

from bot.chat.albums import Albums
from bot.chat.conversation import Conversation
from bot.chat.messages import Channel, Message, Reply
from bot.chat.wording import APOLOGY, TOO_BUSY, explain
from core.app import App
from core.errors import StorageError

log = logging.getLogger(__name__)


class Inbox:
    def __init__(self, app: App) -> None:
        self._conversation = Conversation(app)
        self.names = self._conversation.names
        self.albums = Albums(app.database)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[None]] = set()

    def deliver(
        self, message: Message, channel: Channel, patience: float | None = None
    ) -> asyncio.Task[None]:
        """The task ends once the message is answered, and never fails.

        A message that has waited `patience` seconds for its turn is turned away.
        """
        task = asyncio.create_task(self._handle(message, channel, patience))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.gather(*self._tasks)
            await asyncio.sleep(0)

    async def _handle(self, message: Message, channel: Channel, patience: float | None) -> None:
        try:
            if message.album:
                await self._answer_album(message.album, message, channel)
            else:
                await self._answer_alone(message, channel, patience)
        except StorageError as error:
            if message.is_for_bot:
                await _apologise(channel, explain(error))
        except Exception:
            log.exception("A message could not be answered")
            if message.is_for_bot:
                await _apologise(channel)

    async def _answer_alone(
        self, message: Message, channel: Channel, patience: float | None
    ) -> None:
        turn = self._turn(message)
        try:
            async with asyncio.timeout(patience):
                await turn.acquire()
        except TimeoutError:
            await channel.send(Reply(TOO_BUSY))
            return
        try:
            await self._conversation.answer(await self._conversation.understand(message), channel)
        finally:
            turn.release()

    async def _answer_album(self, album: str, part: Message, channel: Channel) -> None:
        # Storing runs beside the wait for a turn, so that no later message overtakes the album.
        stored = asyncio.create_task(self.albums.add(album, part))
        async with self._turn(part):
            await stored
            # The first part answers for all, and the others find nothing left.
            if parts := await self.albums.gather(album):
                try:
                    whole = await self._conversation.understand(self.albums.join(album, parts))
                    self.albums.remember(album, whole)
                    await self._conversation.answer(whole, channel)
                except Exception:
                    await self.albums.finish(album, parts)
                    raise
                await self.albums.finish(album, parts)

    def _turn(self, message: Message) -> asyncio.Lock:
        return self._turns.setdefault(message.place, asyncio.Lock())


async def _apologise(channel: Channel, text: str = APOLOGY) -> None:
    try:
        await channel.send(Reply(text))
    except Exception:
        log.exception("The apology could not be sent either")
