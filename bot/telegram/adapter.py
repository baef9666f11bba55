"""Connects to Telegram, and keeps its updates coming to the inbox."""

import asyncio
import logging

import telegram
from telegram.error import InvalidToken, TelegramError

from bot.chat.commands import COMMANDS
from bot.chat.messages import Message
from bot.delivery.inbox import Inbox
from bot.delivery.waiting import until_stopped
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

    async def accept(digest: str, message: Message) -> None:
        await door.accept({digest: message})

    try:
        await until_stopped(stop, _connect(bot))
        if stop.is_set():
            return
        # The parts of an album that version 0.1 left behind don't say which bot they came to.
        async with (
            inbox.open_door(f"{PLATFORM}:{bot.id}", open_channel) as door,
            inbox.open_door(PLATFORM, open_channel),
        ):
            log.info("Telegram: ready as @%s", bot.username)
            await until_stopped(stop, (webhook.listen if webhook else poll)(bot, door, inbox))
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
