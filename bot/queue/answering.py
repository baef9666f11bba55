"""Takes one stored message to its answer, also after a crash or a failure of the database."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from bot.chat import conversation
from bot.chat.exchange import Exchange
from bot.chat.messages import Message
from bot.chat.wording.changes import already_done
from bot.chat.wording.errors import ALREADY_ERASED, GIVEN_UP, explain
from bot.chat.wording.text import Text
from bot.monitoring import Metrics, Outcome
from bot.queue.account import Account, OpenChannel, tell
from bot.queue.channel import BudgetedChannel
from bot.queue.understanding import join_album, seconds_until_whole, understand
from core import limits
from core.app import App
from core.budget import Need, Reservation
from core.entities import Kind
from core.errors import StorageError
from core.storage import changes, inbox
from core.storage.inbox import Address, Stored
from core.storage.receipts import Receipt, writing_for

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Job:
    """One try at a place's oldest message. It is filled in as far as the try gets."""

    account: Account
    place: str
    reservation: Reservation
    stored: Stored | None = None
    message: Message | None = None
    is_claimed: bool = False
    failure: Exception | None = None
    lacks: Need | None = None
    seconds_until_whole: float = 0
    has_erased: bool = False

    @property
    def address(self) -> Address:
        return Address(self.account.name, self.place)

    def next(self) -> "Job":
        return Job(self.account, self.place, self.reservation)


class Answerer:
    def __init__(self, app: App, process: str, metrics: Metrics) -> None:
        self.metrics = metrics
        self.finished: set[int] = set()
        """Rows that the queue's next transaction deletes."""
        self._app = app
        self._process = process
        self._allowance = conversation.PhotoAllowance()

    @asynccontextmanager
    async def writing(self, *, erasing: bool = False) -> AsyncIterator[AsyncConnection]:
        database = self._app.database
        async with database.erasing() if erasing else database.writing() as connection:
            if rows := set(self.finished):
                await inbox.remove_own(connection, rows, self._process)
            yield connection
        self.finished -= rows

    async def remove_finished(self, *, erasing: bool = False) -> None:
        if self.finished or erasing:
            async with self.writing(erasing=erasing):
                pass

    async def claim(self, connection: AsyncConnection, job: Job, now: float) -> None:
        """Marks the message as running here, if it can begin at once.

        `now` is from before the wait for the database, behind which an album's next part may be.
        """
        job.stored = stored = await inbox.first_at(connection, job.address)
        if not stored or stored.process not in {None, self._process}:
            return
        job.message = message = Message.model_validate(stored.message)
        need = Need.EVERYTHING if stored.crashes else Need.FILES if message.photos else Need.TEXT
        if not await job.reservation.try_take(need):
            job.lacks = need
            return
        if not stored.is_understood:
            if message.album:
                parts = await inbox.parts_of_album(connection, job.address, message.album)
                since = job.account.listening_since
                job.seconds_until_whole = seconds_until_whole(parts, since, now)
                if job.seconds_until_whole:
                    return
                message = await join_album(connection, message.album, parts)
            job.message = message = await understand(connection, message, stored.created_at)
            if message.album and message.command:
                await inbox.set_album_command(connection, message.model_dump())
        await inbox.start(connection, stored.id, self._process, message.model_dump())
        job.is_claimed = True

    async def answer(
        self, job: Job, stored: Stored, message: Message, open_channel: OpenChannel
    ) -> None:
        outcome = Outcome.ANSWERED
        receipt = Receipt(stored.id, self._process, stored.crashes, stored.has_erased)
        channel = BudgetedChannel(open_channel(message), job.reservation)
        exchange = Exchange(self._app, message, channel, stored.change_id)
        with closing(channel), writing_for(receipt):
            try:
                if news := await self._news_of_change(stored, message):
                    await exchange.reply(news)
                elif stored.crashes >= limits.CRASHES_OF_A_MESSAGE:
                    log.error("A message was dropped, because the process kept crashing on it")
                    outcome = Outcome.DROPPED
                    await tell(message, lambda _: channel, GIVEN_UP)
                else:
                    await conversation.answer(exchange, self._allowance)
            finally:
                job.has_erased = receipt.has_erased
        self.metrics.count(job.account.name, outcome, time.time() - stored.created_at)

    async def apologise(self, job: Job, open_channel: OpenChannel, error: Exception) -> None:
        self.metrics.count(job.account.name, Outcome.FAILED)
        if not isinstance(error, StorageError):
            log.error("A message could not be answered", exc_info=error)
        if not job.stored or not job.message:
            return
        text = explain(error)
        # Someone who is told to try again would make the change twice.
        with suppress(StorageError):
            async with self._app.database.reading() as connection:
                stored = await inbox.find(connection, job.stored.id)
            text = (stored and await self._news_of_change(stored, job.message)) or text
        await tell(job.message, open_channel, text)

    async def _news_of_change(self, stored: Stored, message: Message) -> Text | None:
        """None unless the message's change is committed. An import goes on where it stopped."""
        if stored.has_erased:
            return ALREADY_ERASED
        if not stored.change_id:
            return None
        async with self._app.database.reading() as connection:
            change = await changes.find_change(connection, message.gallery, stored.change_id)
        is_standing_import = change and change.kind is Kind.IMPORT and not change.is_undone
        return None if is_standing_import and message.command == "import" else already_done(change)
