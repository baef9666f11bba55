"""Works through the stored messages of one bot account, whichever process took them in."""

import asyncio
import logging
import time
from collections.abc import Mapping
from contextvars import Context

from bot.chat.messages import ChannelClosedError, Message
from bot.chat.wording.notices import DELAYED, TOO_BUSY
from bot.chat.wording.text import Text
from bot.delivery.admission import admit
from bot.delivery.answering import Answerer, Job, OpenChannel, tell
from bot.delivery.presence import Presence
from bot.delivery.waiting import Tasks, pauses
from bot.monitoring.metrics import Metrics, Outcome
from core.errors import StorageError
from core.storage import inbox
from core.storage.database import Database
from core.storage.inbox import Lane

LONGEST_RETRY_SECONDS = 5

log = logging.getLogger(__name__)


class Door:
    def __init__(
        self,
        name: str,
        open_channel: OpenChannel,
        database: Database,
        answerer: Answerer,
        presence: Presence,
        metrics: Metrics,
    ) -> None:
        self.name = name
        self.tasks = Tasks()
        self._open_channel = open_channel
        self._database = database
        self._answerer = answerer
        self._presence = presence
        self._metrics = metrics
        self._opened_at = time.time()
        self._has_news: dict[str, bool] = {}
        """For each place that is being worked on."""
        self._notices: dict[str, tuple[Message, Text] | None] = {}
        self._told_of_delay: set[str] = set()

    async def accept(self, arrivals: Mapping[str, Message]) -> None:
        """Takes messages by a digest, with which a repeated one is known.

        Once it returns, each is stored or refused. After a `StorageError`, none is.
        """
        try:
            admitted, refused = await self._store(arrivals)
        except StorageError as error:
            for message in arrivals.values():
                self._say_delayed(message, error)
            raise
        for message in admitted:
            self._told_of_delay.discard(message.place)
            self.wake(message.place)
        for message in refused:
            self._metrics.count(self.name, Outcome.BUSY)
            self._notify(message, TOO_BUSY)

    def wake(self, place: str) -> None:
        if place not in self._has_news:
            # Without the context of the message that caused this one.
            self.tasks.start(self._work_through(place), Context())
        self._has_news[place] = True

    async def _store(self, arrivals: Mapping[str, Message]) -> tuple[list[Message], list[Message]]:
        admitted: list[Message] = []
        refused: list[Message] = []
        async with self._database.writing() as connection:
            new = await inbox.first_arrivals(connection, arrivals)
            waiting = await inbox.waiting_by_gallery(connection)
            for message in (arrivals[digest] for digest in arrivals if digest in new):
                (admitted if admit(waiting, message) else refused).append(message)
            await inbox.add(connection, self.name, [message.model_dump() for message in admitted])
            for place in {message.place for message in admitted}:
                await self._presence.announce(connection, Lane(self.name, place))
        return admitted, refused

    async def _work_through(self, place: str) -> None:
        retries = pauses(LONGEST_RETRY_SECONDS)
        try:
            while self._has_news[place]:
                self._has_news[place] = False
                job = Job(Lane(self.name, place), self._open_channel, self._opened_at)
                try:
                    if await self._answerer.work(job):
                        self._has_news[place] = True
                except (StorageError, ChannelClosedError) as error:
                    if job.message and isinstance(error, StorageError):
                        self._say_delayed(job.message, error)
                    await asyncio.sleep(next(retries))
                    self._has_news[place] = True
        except Exception:
            log.exception("A chat's waiting messages could not be read")
        finally:
            del self._has_news[place]

    def _say_delayed(self, message: Message, error: StorageError) -> None:
        if message.is_for_bot and message.place not in self._told_of_delay:
            self._told_of_delay.add(message.place)
            self._notify(message, DELAYED[type(error)])

    def _notify(self, message: Message, text: Text) -> None:
        """A flood gets one notice at a time, and the last of its messages always gets one."""
        if message.is_for_bot:
            if message.place not in self._notices:
                self.tasks.start(self._send_notices(message.place), Context())
            self._notices[message.place] = message, text

    async def _send_notices(self, place: str) -> None:
        try:
            while notice := self._notices[place]:
                self._notices[place] = None
                message, text = notice
                await tell(message, self._open_channel, text)
        finally:
            del self._notices[place]
