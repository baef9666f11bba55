"""Where adapters deliver messages. Each is stored until it is answered, in its place's order."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from weakref import WeakValueDictionary

from bot.chat.messages import Channel, Message
from bot.chat.wording.errors import explain
from bot.chat.wording.notices import TOO_BUSY
from bot.delivery.admission import admit
from bot.delivery.answering import Answerer, Job, OpenChannel, tell
from bot.delivery.door import Door
from bot.delivery.presence import Presence
from bot.delivery.waiting import Tasks
from bot.monitoring.metrics import Metrics, Outcome
from core.app import App
from core.errors import StorageError
from core.storage import inbox
from core.storage.inbox import Lane

SECONDS_BETWEEN_LOOKS = 1
SECONDS_AFTER_A_FAILURE = 4

log = logging.getLogger(__name__)


class Inbox:
    def __init__(self, app: App, metrics: Metrics) -> None:
        self.database = app.database
        self.metrics = metrics
        self._presence = Presence(app.database, self._wake)
        self.peers = self._presence.peers
        self._answerer = Answerer(app, self._presence.name, metrics)
        self._doors: dict[str, Door] = {}
        self._order: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._chores = Tasks()

    async def deliver(
        self,
        message: Message,
        channel: Channel,
        door: str | None = None,
        patience: float | None = None,
    ) -> None:
        """For a platform that never sends a message again. Returns once it is answered.

        If this process dies, one that has `door` open answers instead. A message that has waited
        `patience` seconds behind those of its place is turned away.
        """
        job = Job(Lane(door, message.place), lambda _: channel, is_live=True, message=message)
        try:
            if not await self._store(job, message):
                return
        except Exception as error:
            log.error("A message could not be stored: %s", error)
            self.metrics.count(door, Outcome.FAILED)
            await tell(message, job.open_channel, explain(error))
            return
        # The row of a message that has had its answer is deleted once the database is back.
        with suppress(StorageError):
            if not job.row or not await self._answer_in_order(job, patience):
                self.metrics.count(door, Outcome.BUSY)
                await tell(message, job.open_channel, TOO_BUSY)
                await self._answerer.finish(job)

    @asynccontextmanager
    async def open_door(self, name: str, open_channel: OpenChannel) -> AsyncIterator[Door]:
        """Answers a bot account's stored messages. Leaving waits for those that have come in."""
        door = Door(name, open_channel, self.database, self._answerer, self._presence, self.metrics)
        self._doors[name] = door
        try:
            try:
                with suppress(StorageError):
                    await self._look_around()
                yield door
            finally:
                del self._doors[name]
            await door.tasks.drain()
        finally:
            await door.tasks.cancel()
            # What is cut short by a stop has not crashed anything.
            with suppress(StorageError):
                await self._answerer.remove_answered()
                async with self.database.writing() as connection:
                    await inbox.release(connection, self._presence.name, name)

    async def start(self) -> None:
        await self.peers.try_lock(self._presence.name)
        self._chores.start(self._presence.keep_up())
        self._chores.start(self._watch())

    async def aclose(self) -> None:
        await self._chores.cancel()
        await self.peers.aclose()

    async def _store(self, job: Job, message: Message) -> bool:
        """False if another process got it too, as a shard changed hands. Refused, it has no row."""
        door = job.lane.door
        async with self.database.writing() as connection:
            digest = inbox.digest_of([message.place, message.id])
            if door and message.id and not await inbox.first_arrivals(connection, [digest]):
                return False
            if admit(await inbox.waiting_by_gallery(connection), message):
                job.row = await inbox.add_live(
                    connection, door, message.model_dump(), self._presence.name
                )
        return True

    async def _answer_in_order(self, job: Job, patience: float | None) -> bool:
        order = self._order.setdefault(job.lane.place, asyncio.Lock())
        try:
            async with asyncio.timeout(patience):
                await order.acquire()
        except TimeoutError:
            return False
        try:
            await self._answerer.work(job)
        finally:
            order.release()
        return True

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            try:
                await self._look_around()
            except StorageError:
                await asyncio.sleep(SECONDS_AFTER_A_FAILURE)
            except Exception:
                log.exception("The waiting messages could not be looked through")

    async def _look_around(self) -> None:
        """For messages that no one is working on."""
        await self._answerer.remove_answered()
        async with self.database.reading() as connection:
            waiting = await inbox.waiting_by_holder(connection)
        self.metrics.waiting.set(sum(waiting.values()))
        await self._presence.free_messages_of_the_dead(waiting)
        if waiting and self._doors:
            async with self.database.reading() as connection:
                for lane in await inbox.unattended_lanes(connection, list(self._doors)):
                    self._wake(lane)

    def _wake(self, lane: Lane) -> None:
        if lane.door and (door := self._doors.get(lane.door)):
            door.wake(lane.place)


@asynccontextmanager
async def open_inbox(app: App, metrics: Metrics) -> AsyncIterator[Inbox]:
    async with aclosing(Inbox(app, metrics)) as opened:
        await opened.start()
        yield opened
