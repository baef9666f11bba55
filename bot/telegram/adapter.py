"""Polls Telegram and delivers its updates to the inbox."""

import asyncio
import logging
from contextlib import suppress

import telegram
from telegram.error import Conflict, InvalidToken, NetworkError, RetryAfter, TelegramError
from telegram.ext import AIORateLimiter, Application, ApplicationBuilder, TypeHandler

from bot.chat.commands import COMMANDS
from bot.chat.inbox import Inbox
from bot.chat.messages import Message
from bot.chat.stopping import until_stopped
from bot.telegram import incoming
from bot.telegram.channel import TelegramChannel
from core.errors import SetupError

TIMEOUT_SECONDS = 30
LONGEST_RETRY_SECONDS = 30
UPDATE_KINDS = (
    telegram.Update.MESSAGE,
    telegram.Update.CALLBACK_QUERY,
    telegram.Update.MY_CHAT_MEMBER,
)

log = logging.getLogger(__name__)


async def run_telegram(token: str, api_url: str, inbox: Inbox, stop: asyncio.Event) -> None:
    root = api_url.rstrip("/")
    application = (
        ApplicationBuilder()
        .token(token)
        .base_url(f"{root}/bot")
        .base_file_url(f"{root}/file/bot")
        .rate_limiter(AIORateLimiter(max_retries=3))
        .connect_timeout(TIMEOUT_SECONDS)
        .read_timeout(TIMEOUT_SECONDS)
        .write_timeout(TIMEOUT_SECONDS)
        .media_write_timeout(2 * TIMEOUT_SECONDS)
        .job_queue(None)
        .build()
    )
    receiver = _Receiver(application, inbox)
    starting = asyncio.create_task(receiver.start())
    try:
        await until_stopped(stop, starting)
        await stop.wait()
    except InvalidToken:
        raise SetupError(
            "Telegram rejected TELEGRAM_TOKEN. Copy the token again from @BotFather."
        ) from None
    finally:
        starting.cancel()
        await receiver.stop()


class _Receiver:
    def __init__(self, application: Application, inbox: Inbox) -> None:  # type: ignore[type-arg]
        self._application = application
        self._bot: telegram.Bot = application.bot
        self._inbox = inbox
        application.add_handler(TypeHandler(telegram.Update, self._receive))

    async def start(self) -> None:
        await self._connect()
        for part in await self._inbox.albums.unanswered():
            self._deliver(part)
        await self._application.start()
        if updater := self._application.updater:
            await updater.start_polling(
                bootstrap_retries=-1,
                allowed_updates=UPDATE_KINDS,
                error_callback=_report_polling_error,
            )
        log.info("Telegram: ready as @%s", self._bot.username)

    async def stop(self) -> None:
        if (updater := self._application.updater) and updater.running:
            await updater.stop()
        if self._application.running:
            await self._application.stop()
            await self._inbox.drain()
        await self._application.shutdown()
        await self._bot.shutdown()

    async def _connect(self) -> None:
        pause = 1
        while True:
            try:
                await self._application.initialize()
                break
            except (NetworkError, RetryAfter) as error:
                log.warning("Telegram can't be reached (%s). Trying again in %d s.", error, pause)
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
        try:
            await self._bot.set_my_commands(
                [(command.name, command.summary) for command in COMMANDS.values()]
            )
        except TelegramError as error:
            log.warning("Telegram's command menu could not be set: %s", error)

    async def _receive(self, update: telegram.Update, _context: object) -> None:
        if update.message:
            self._deliver(incoming.from_message(update.message, self._bot.bot))
        elif update.callback_query:
            self._application.create_task(_stop_spinner(update.callback_query))
            self._deliver(incoming.from_press(update.callback_query))
        elif update.my_chat_member:
            self._deliver(incoming.from_membership(update.my_chat_member))

    def _deliver(self, message: Message | None) -> None:
        if message:
            self._inbox.deliver(message, TelegramChannel(self._bot, message, self._deliver))


async def _stop_spinner(query: telegram.CallbackQuery) -> None:
    # A press made while the bot was down is too old to answer, and still counts.
    with suppress(TelegramError):
        await query.answer()


def _report_polling_error(error: TelegramError) -> None:
    if isinstance(error, Conflict):
        log.error("Another program is using this TELEGRAM_TOKEN. Stop it: a token serves one bot.")
    else:
        log.warning("Telegram can't be reached (%s). Trying again.", error)
