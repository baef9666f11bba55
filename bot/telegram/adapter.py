"""Connects to Telegram, and keeps its updates coming to the inbox."""

import asyncio
import logging
from contextvars import Context

import telegram
from telegram.error import InvalidToken, TelegramError

from bot.chat.commands import COMMANDS
from bot.chat.messages import Message
from bot.queue.account import Account
from bot.queue.inbox import Inbox
from bot.queue.waiting import until_stopped
from bot.telegram.calls import insisting, make_bot
from bot.telegram.channel import TelegramChannel
from bot.telegram.incoming import PLATFORM
from bot.telegram.polling import poll
from bot.telegram.webhook import Webhook
from core.errors import SetupError

REJECTED_TOKEN = "Telegram rejected TELEGRAM_TOKEN. Copy the token again from @BotFather."

log = logging.getLogger(__name__)


async def run_telegram(
    token: str, api_url: str, inbox: Inbox, stop: asyncio.Event, webhook: Webhook | None = None
) -> None:
    bot = make_bot(token, api_url)

    def open_channel(message: Message) -> TelegramChannel:
        return TelegramChannel(bot, message, accept)

    async def accept(message: Message) -> None:
        # Without the receipt of the message that caused this one.
        await account.tasks.start(inbox.accept(account, {"": message}), Context())

    try:
        await until_stopped(stop, _connect(bot))
        if stop.is_set():
            return
        account = Account(f"{PLATFORM}:{bot.id}", open_channel)
        async with inbox.answering(account):
            log.info("Telegram: ready as @%s", bot.username)
            await until_stopped(stop, (webhook.listen if webhook else poll)(bot, account, inbox))
    except InvalidToken:
        raise SetupError(REJECTED_TOKEN) from None
    finally:
        await bot.shutdown()


async def _connect(bot: telegram.Bot) -> None:
    await insisting(bot.initialize)
    try:
        await bot.set_my_commands(
            [(command.name, command.summary) for command in COMMANDS.values()]
        )
    except TelegramError as error:
        log.warning("Telegram's command menu could not be set: %s", error)
