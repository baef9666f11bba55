"""A bot account as the queue sees it, and the notices that the queue sends through it."""

import logging
import time
from collections.abc import Callable

from bot.chat.messages import Channel, Message, Reply
from bot.chat.wording.errors import DELAYED
from bot.chat.wording.text import Text
from bot.queue.waiting import Tasks
from core.errors import StorageError

OpenChannel = Callable[[Message], Channel]

log = logging.getLogger(__name__)


class Account:
    def __init__(self, name: str | None, open_channel: OpenChannel) -> None:
        """Any process with an account of this name can answer its messages. The page has none."""
        self.name = name
        self.open_channel = open_channel
        self.listening_since = time.time()
        self.is_closed = False
        self.tasks = Tasks()
        self.told_of_delay: set[str] = set()
        self._notices: dict[str, tuple[Message, Text] | None] = {}

    def say_delayed(self, message: Message, error: StorageError) -> None:
        if message.is_for_bot and message.place not in self.told_of_delay:
            self.told_of_delay.add(message.place)
            self.notify(message, DELAYED[type(error)])

    def notify(self, message: Message, text: Text) -> None:
        """A flood gets one notice at a time, and the last of its messages always gets one."""
        if message.is_for_bot:
            if message.place not in self._notices:
                self.tasks.start(self._send_notices(message.place))
            self._notices[message.place] = message, text

    async def _send_notices(self, place: str) -> None:
        try:
            while notice := self._notices[place]:
                self._notices[place] = None
                message, text = notice
                await tell(message, self.open_channel, text)
        finally:
            del self._notices[place]


async def tell(message: Message, open_channel: OpenChannel, text: Text) -> None:
    """Needs no database and never fails. What the bot only overheard gets no word."""
    try:
        if message.is_for_bot:
            await open_channel(message).send(Reply(text.to(message.language)))
    except Exception:
        log.exception("A notice could not be sent")
