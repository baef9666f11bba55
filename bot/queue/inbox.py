"""Where adapters deliver messages. Each is stored until it is answered, in its place's order."""

import asyncio
import hashlib
import json
import logging
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Self
from weakref import WeakValueDictionary

from bot.chat.messages import Channel, Message, TooLateError
from bot.chat.wording.errors import TOO_BUSY, explain
from bot.monitoring import Metrics, Outcome
from bot.queue.account import Account, tell
from bot.queue.answering import Answerer, Job
from bot.queue.consumer import Caller, Consumer
from bot.queue.presence import Presence
from bot.queue.waiting import Tasks
from core import limits
from core.app import App
from core.budget import Reservation
from core.errors import StorageError
from core.storage import inbox
from core.storage.inbox import Address

SECONDS_BETWEEN_LOOKS = 1
SECONDS_AFTER_A_FAILURE = 4

Arrivals = Mapping[str, Message]
"""By a digest, with which a repeated message is known. An empty one is never a repeat."""

log = logging.getLogger(__name__)


def digest_of(arrival: object) -> str:
    return hashlib.sha256(json.dumps(arrival, sort_keys=True).encode()).hexdigest()


def admit(waiting: Counter[str], message: Message) -> bool:
    """Counts it in. In a rush each chat's share shrinks, which leaves room for the quiet ones."""
    total = waiting.total()
    is_rush = total >= limits.WAITING_IN_A_RUSH
    share = limits.WAITING_OF_CHAT_IN_A_RUSH if is_rush else limits.WAITING_OF_CHAT
    is_full = total >= limits.WAITING_IN_ALL or waiting[message.gallery] >= share
    # No one would send again the news that a chat has moved or removed the bot.
    if is_full and not message.event:
        return False
    waiting[message.gallery] += 1
    return True


class Inbox:
    def __init__(self, app: App, metrics: Metrics) -> None:
        self.app = app
        self.metrics = metrics
        self._presence = Presence(app.database)
        self.peers = self._presence.peers
        self._answerer = Answerer(app, self._presence.name, metrics)
        self._accounts: dict[str | None, Account] = {}
        self._no_account = Account(None, _gone)
        self._consumers = WeakValueDictionary[Address, Consumer]()

    async def accept(self, account: Account, arrivals: Arrivals) -> None:
        """For a platform that repeats what is not confirmed.

        Once it returns, each is stored or refused. After a `StorageError`, none is.
        """
        try:
            refused = await self._store(account, arrivals)
        except StorageError as error:
            for message in arrivals.values():
                account.say_delayed(message, error)
            raise
        for message in refused:
            account.notify(message, TOO_BUSY)

    async def deliver(
        self,
        message: Message,
        channel: Channel,
        account: Account | None = None,
        patience: float | None = None,
    ) -> None:
        """For a platform that never sends a message again. Returns once it is answered.

        If this process dies, another that has the account answers instead. A message that has
        waited `patience` seconds behind those of its place is turned away.
        """
        # Two processes can get one message while a shard changes hands.
        digest = digest_of([message.place, message.id]) if account and message.id else ""
        account, caller = account or self._no_account, Caller(channel)
        try:
            if await self._store(account, {digest: message}, caller):
                caller.notice = TOO_BUSY
        except Exception as error:
            log.error("A message could not be stored: %s", error)
            self.metrics.count(account.name, Outcome.FAILED)
            caller.notice = explain(error)
        if caller.row:
            consumer = self._consumers[Address(account.name, message.place)]
            with suppress(TimeoutError):
                async with asyncio.timeout(patience if len(consumer.callers) > 1 else None):
                    await caller.done.wait()
            if not caller.has_begun and not caller.done.is_set():
                consumer.dismiss(caller, Outcome.BUSY, TOO_BUSY)
            await caller.done.wait()
        if caller.notice:
            await tell(message, lambda _: channel, caller.notice)

    @asynccontextmanager
    async def answering(self, account: Account) -> AsyncIterator[None]:
        """Answers the account's stored messages. Leaving waits for those that have come in."""
        self._accounts[account.name] = account
        try:
            try:
                with suppress(StorageError):
                    await self._look_around()
                yield
            finally:
                del self._accounts[account.name]
            await account.tasks.drain()
        finally:
            account.is_closed = True
            await account.tasks.cancel()
            # What is cut short by a stop has not crashed anything.
            with suppress(StorageError):
                async with self._answerer.writing() as connection:
                    await inbox.release(connection, self._presence.name, account.name)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        chores = Tasks()
        try:
            await self.peers.try_lock(self._presence.name)
            chores.start(self._presence.keep_up())
            chores.start(self._watch())
            yield self
        finally:
            await chores.cancel()
            await self._no_account.tasks.cancel()
            await self.peers.aclose()

    async def _store(
        self, account: Account, arrivals: Arrivals, caller: Caller | None = None
    ) -> list[Message]:
        """Gives the refused. A message that can begin at once is claimed in the same commit."""
        try:
            return await self._commit(account, arrivals, caller, may_claim=not account.is_closed)
        except StorageError:
            raise
        except Exception:
            # A message whose claim fails must not keep the others out. Its consumer will say so.
            return await self._commit(account, arrivals, caller, may_claim=False)

    async def _commit(
        self, account: Account, arrivals: Arrivals, caller: Caller | None, *, may_claim: bool
    ) -> list[Message]:
        now, admitted, refused = time.time(), list[Message](), list[Message]()
        jobs: dict[str, Job] = {}
        with ExitStack() as on_failure:
            async with self._answerer.writing() as connection:
                known = await inbox.note_arrivals(connection, arrivals.keys() - {""})
                waiting = await inbox.waiting_by_gallery(connection)
                for message in (arrivals[digest] for digest in arrivals if digest not in known):
                    (admitted if admit(waiting, message) else refused).append(message)
                # Only this process has a caller's channel.
                process = self._presence.name if caller and not account.is_closed else None
                dumps = [message.model_dump() for message in admitted]
                rows = await inbox.add(connection, account.name, dumps, process)
                for place in dict.fromkeys(message.place for message in admitted):
                    job = jobs[place] = self._job(account, place)
                    on_failure.callback(job.reservation.release)
                    if may_claim and job.address not in self._consumers:
                        await self._answerer.claim(connection, job, now)
            on_failure.pop_all()
        for place, job in jobs.items():
            account.told_of_delay.discard(place)
            if (consumer := self._consume(job)) and caller:
                (caller.row,) = rows
                consumer.callers[caller.row] = caller
        for _ in refused:
            self.metrics.count(account.name, Outcome.BUSY)
        return refused

    def _job(self, account: Account, place: str) -> Job:
        return Job(account, place, Reservation(self.app.worker.budget, account.name))

    def _consume(self, job: Job) -> Consumer | None:
        """A place has one consumer. One that is running makes its own claim."""
        consumer = self._consumers.get(job.address)
        if job.account.is_closed:
            job.reservation.release()
            return None
        if consumer and not consumer.task.done():
            job.reservation.release()
        else:
            consumer = self._consumers[job.address] = Consumer(self._answerer, job)
        consumer.has_news = True
        return consumer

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
        """For messages that no one is working on, such as those that a busy process took in."""
        await self._answerer.remove_finished()
        async with self.app.database.reading() as connection:
            waiting = await inbox.waiting_by_process(connection)
        self.metrics.waiting.set(sum(waiting.values()))
        await self._presence.free_messages_of_the_dead(waiting)
        if waiting and self._accounts:
            async with self.app.database.reading() as connection:
                for address in await inbox.unattended(connection):
                    if account := self._accounts.get(address.account):
                        self._consume(self._job(account, address.place))


def _gone(_message: Message) -> Channel:
    raise TooLateError
