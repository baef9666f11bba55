"""Takes one stored message to its answer, also after a crash or a failure of the database."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy.ext.asyncio import AsyncConnection

from bot.chat.conversation import Conversation
from bot.chat.exchange import Exchange
from bot.chat.messages import Channel, ChannelClosedError, Message, Reply, TooLateError
from bot.chat.wording.changes import already_done
from bot.chat.wording.errors import explain
from bot.chat.wording.notices import ALREADY_ERASED, GIVEN_UP, WITHDRAWN
from bot.chat.wording.text import Text
from bot.delivery import albums
from bot.delivery.turns import Turn, Turns
from bot.delivery.understanding import understand
from bot.monitoring.metrics import Metrics, Outcome
from core import limits
from core.app import App
from core.entities import Kind
from core.errors import DatabaseUnavailableError, StorageError
from core.storage import changes, inbox
from core.storage.inbox import Lane, Stored
from core.storage.receipts import Receipt, WithdrawnError, writing_for

SECONDS_BEHIND_A_TAKEOVER = 0.25
WORTH_WAITING_OUT = DatabaseUnavailableError, ChannelClosedError

OpenChannel = Callable[[Message], Channel]

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Job:
    """The next message of a lane. A live job knows its message, and the others find theirs."""

    lane: Lane
    open_channel: OpenChannel
    listening_since: float = 0
    is_live: bool = False
    row: int | None = None
    message: Message | None = None
    has_erased: bool = False


@dataclass(frozen=True, slots=True)
class _NotYet:
    seconds: float = 0
    needs_to_be_alone: bool = False


class Answerer:
    def __init__(self, app: App, holder: str, metrics: Metrics) -> None:
        self._app = app
        self._holder = holder
        self._metrics = metrics
        self._conversation = Conversation(app)
        self._turns = Turns()
        self._answered: set[int] = set()
        """Rows that could not be deleted yet."""

    async def work(self, job: Job) -> bool:
        """Gives whether more is waiting. After a `StorageError`, the lane can be tried again."""
        try:
            await self.remove_answered()
            if not await self._answer_in_turn(job):
                return False
        except WithdrawnError as error:
            self._metrics.count(job.lane.door, Outcome.WITHDRAWN)
            job.row = None
            if error.is_deleted and job.is_live and job.message:
                await tell(job.message, job.open_channel, WITHDRAWN)
        except TooLateError:
            self._metrics.count(job.lane.door, Outcome.WITHDRAWN)
        except Exception as error:
            can_wait = not job.is_live and isinstance(error, WORTH_WAITING_OUT)
            if can_wait or job.row is None:
                raise
            await self._report(job, job.row, error)
        return await self.finish(job)

    async def finish(self, job: Job) -> bool:
        """Deletes the job's message, and gives whether more is waiting."""
        job.message = None
        rows, database = [job.row] if job.row else [], self._app.database
        transaction = database.erasing() if job.has_erased else database.writing()
        try:
            async with transaction as connection:
                await inbox.remove_own(connection, rows, self._holder)
                return not job.is_live and bool(await inbox.first_in(connection, job.lane))
        except (StorageError, asyncio.CancelledError):
            self._answered.update(rows)
            raise

    async def remove_answered(self) -> None:
        if rows := set(self._answered):
            async with self._app.database.writing() as connection:
                await inbox.remove_own(connection, rows, self._holder)
            self._answered -= rows

    async def _answer_in_turn(self, job: Job) -> bool:
        """False if the lane has nothing for this process."""
        found: Stored | _NotYet | None = _NotYet()
        while isinstance(found, _NotYet):
            await asyncio.sleep(found.seconds)
            async with self._turns.take(job.lane.door, is_alone=found.needs_to_be_alone) as turn:
                found = await self._claim(job, turn)
                if isinstance(found, Stored) and job.message:
                    await self._answer(job, found, job.message, turn)
        return found is not None

    async def _claim(self, job: Job, turn: Turn) -> Stored | _NotYet | None:
        # While this waits for the database, an album's next part may be waiting behind it.
        now = time.time()
        try:
            async with self._app.database.writing() as connection:
                if not isinstance(stored := await self._next(connection, job), Stored):
                    return stored
                job.row = stored.id
                job.message = Message.model_validate(stored.message)
                if stored.crashes and not turn.is_alone:
                    return _NotYet(needs_to_be_alone=True)
                if not stored.is_understood:
                    understood = await _understood(connection, job, stored, job.message, now)
                    if isinstance(understood, _NotYet):
                        return understood
                    job.message = understood
                await inbox.start(connection, stored.id, self._holder, job.message.model_dump())
        except StorageError:
            # Even on a full disk: what has not begun can wait.
            job.row = job.row if job.is_live else None
            raise
        return stored

    async def _next(self, connection: AsyncConnection, job: Job) -> Stored | _NotYet | None:
        first = await inbox.first_in(connection, job.lane)
        if not (job.is_live and job.row):
            is_free = first and not first.is_live and first.holder in {None, self._holder}
            return first if is_free else None
        own = first if first and first.id == job.row else await inbox.find(connection, job.row)
        if not own or not self._is_live_here(own):
            raise WithdrawnError(is_deleted=not own)
        # What another process left of this place comes first.
        return own if first and self._is_live_here(first) else _NotYet(SECONDS_BEHIND_A_TAKEOVER)

    def _is_live_here(self, stored: Stored) -> bool:
        return stored.is_live and stored.holder == self._holder

    async def _answer(self, job: Job, stored: Stored, message: Message, turn: Turn) -> None:
        channel = job.open_channel(message)
        exchange = Exchange(self._app, message, channel, turn.step_aside, stored.change_id)
        outcome = Outcome.ANSWERED
        receipt = Receipt(stored.id, self._holder, stored.crashes, stored.has_erased)
        with writing_for(receipt):
            try:
                if news := await self._news_of_change(stored, message):
                    await exchange.reply(news)
                elif stored.crashes >= limits.CRASHES_OF_A_MESSAGE:
                    log.error("A message was dropped, because the process kept crashing on it")
                    outcome = Outcome.DROPPED
                    await turn.step_aside()
                    await tell(message, job.open_channel, GIVEN_UP)
                else:
                    async with self._turns.room_for_files(message, turn):
                        await self._conversation.answer(exchange)
            finally:
                job.has_erased = receipt.has_erased
        self._metrics.count(job.lane.door, outcome, time.time() - stored.created_at)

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

    async def _report(self, job: Job, row: int, error: Exception) -> None:
        self._metrics.count(job.lane.door, Outcome.FAILED)
        if not isinstance(error, StorageError):
            log.error("A message could not be answered", exc_info=error)
        if not job.message:
            return
        text = explain(error)
        # Someone who is told to try again would make the change twice.
        with suppress(StorageError):
            async with self._app.database.reading() as connection:
                stored = await inbox.find(connection, row)
            text = (stored and await self._news_of_change(stored, job.message)) or text
        await tell(job.message, job.open_channel, text)


async def _understood(
    connection: AsyncConnection, job: Job, stored: Stored, message: Message, now: float
) -> Message | _NotYet:
    if message.album:
        parts = await inbox.parts_of_album(connection, job.lane, message.album)
        if (seconds := albums.seconds_until_whole(parts, job.listening_since, now)) > 0:
            return _NotYet(min(seconds, albums.QUIET_SECONDS))
        message = await albums.join(connection, message.album, parts)
    message = await understand(connection, message, stored.created_at)
    if message.album and message.command:
        await inbox.set_album_command(connection, message.model_dump())
    return message


async def tell(message: Message, open_channel: OpenChannel, text: Text) -> None:
    """Needs no database and never fails. What the bot only overheard gets no word."""
    try:
        if message.is_for_bot:
            await open_channel(message).send(Reply(text.to(message.language)))
    except Exception:
        log.exception("A notice could not be sent")
