"""Works through one place's stored messages, oldest first, whichever process took them in."""

import asyncio
import logging
import time
from dataclasses import dataclass, field

from bot.chat.messages import Channel, ChannelClosedError, TooLateError
from bot.chat.wording.errors import WITHDRAWN, explain
from bot.chat.wording.text import Text
from bot.monitoring import Outcome
from bot.queue.answering import Answerer, Job
from bot.queue.waiting import pauses
from core.errors import DatabaseUnavailableError, StorageError
from core.storage.inbox import Stored
from core.storage.receipts import WithdrawnError

LONGEST_RETRY_SECONDS = 5
SECONDS_BEHIND_ANOTHER_PROCESS = 0.25

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Caller:
    """An adapter that waits for its message's answer, and so can't wait out a failure."""

    channel: Channel
    row: int = 0
    has_begun: bool = False
    notice: Text | None = None
    """What to say in place of an answer."""
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Consumer:
    def __init__(self, answerer: Answerer, job: Job) -> None:
        self.callers: dict[int, Caller] = {}
        self.has_news = False
        self._answerer = answerer
        self._job = job
        self.task = job.account.tasks.start(self._run())
        # A task that is cancelled before it begins would skip a `finally`.
        self.task.add_done_callback(self._let_go)

    async def _run(self) -> None:
        """Returns once the place has nothing for this process."""
        retries = pauses(LONGEST_RETRY_SECONDS)
        while True:
            try:
                if not (await self._work_on(self._job) or self.has_news or self.callers):
                    return
                await self._claim_next()
            except (StorageError, ChannelClosedError) as error:
                job, self._job = self._job, self._job.next()
                job.reservation.release()
                if job.message and isinstance(error, StorageError) and not self.callers:
                    job.account.say_delayed(job.message, error)
                self._fail_callers(error)
                await asyncio.sleep(next(retries))
                self.has_news = True
            except Exception as error:
                log.exception("A chat's waiting messages could not be read")
                self._fail_callers(error)
                return

    def dismiss(self, caller: Caller, outcome: Outcome, notice: Text | None) -> None:
        if not caller.has_begun:
            self._answerer.metrics.count(self._job.account.name, outcome)
            caller.notice = notice
        if caller.notice:
            self._answerer.finished.add(caller.row)
        del self.callers[caller.row]
        caller.done.set()

    def _let_go(self, _task: object) -> None:
        self._job.reservation.release()
        for caller in self.callers.values():
            caller.done.set()

    async def _claim_next(self) -> None:
        """One transaction also deletes the message before."""
        job = self._job = self._job.next()
        now, self.has_news = time.time(), False
        try:
            async with self._answerer.writing() as connection:
                await self._answerer.claim(connection, job, now)
        except StorageError:
            raise
        except Exception as error:
            if not job.stored:
                raise
            job.is_claimed, job.failure = True, error
        # A row that is gone was answered, or erased by a request from another place.
        for caller in list(self.callers.values()):
            if not job.stored or caller.row < job.stored.id:
                self.dismiss(caller, Outcome.WITHDRAWN, WITHDRAWN)

    async def _work_on(self, job: Job) -> bool:
        """Gives whether to look again."""
        if job.lacks:
            await job.reservation.take(job.lacks)
        elif job.stored and job.is_claimed:
            # Its caller may have been turned away during the claim.
            if job.stored.id not in self._answerer.finished:
                await self._answer(job, job.stored)
            job.message = None
            job.reservation.release()
            if job.has_erased:
                await self._answerer.remove_finished(erasing=True)
        else:
            job.reservation.release()
            if not job.stored or not (job.seconds_until_whole or self.callers):
                return False
            if caller := self.callers.get(job.stored.id):
                # This process was taken for dead, and another has its message.
                self.dismiss(caller, Outcome.WITHDRAWN, None)
            await asyncio.sleep(job.seconds_until_whole or SECONDS_BEHIND_ANOTHER_PROCESS)
        return True

    async def _answer(self, job: Job, stored: Stored) -> None:
        if caller := self.callers.get(stored.id):
            caller.has_begun = True
        open_channel = (lambda _: caller.channel) if caller else job.account.open_channel
        try:
            if job.failure:
                raise job.failure
            if job.message:
                await self._answerer.answer(job, stored, job.message, open_channel)
        except TooLateError:
            self._answerer.metrics.count(job.account.name, Outcome.WITHDRAWN)
        except WithdrawnError:
            # The next claim finds out whether it was erased or is to be begun again.
            if caller:
                caller.has_begun = False
            else:
                self._answerer.metrics.count(job.account.name, Outcome.WITHDRAWN)
            return
        except Exception as error:
            if not caller and isinstance(error, DatabaseUnavailableError | ChannelClosedError):
                raise
            job.reservation.pause()
            await self._answerer.apologise(job, open_channel, error)
        self._answerer.finished.add(stored.id)

    def _fail_callers(self, error: Exception) -> None:
        for caller in list(self.callers.values()):
            self.dismiss(caller, Outcome.FAILED, explain(error))
