"""Keeps one shard's connection to Discord up, and explains why it can't."""

import asyncio
import logging
from collections.abc import Callable

import discord

from bot.discord.client import DiscordBot
from bot.queue.waiting import pauses, until_stopped
from core.errors import SetupError

# Discord resets a token that logs in 1,000 times a day.
LONGEST_RETRY_SECONDS = 120
REJECTED_TOKEN = (
    "Discord rejected DISCORD_TOKEN. Reset the token on the Bot page of the developer portal, "
    "and copy it again."
)
NO_INTENT = (
    "DISCORD_READ_PHOTOS needs the Message Content intent. Switch that on, on the Bot page of the "
    "developer portal, or unset DISCORD_READ_PHOTOS."
)
HOPELESS_CLOSE_CODES = {
    4004: REJECTED_TOKEN,
    4010: "Discord rejected DISCORD_SHARDS. Set it to the number that Discord has given this bot.",
    4011: "This bot is in too many servers. Set DISCORD_SHARDS to one for each 2,000 of them.",
}

log = logging.getLogger(__name__)


async def run_shard(make_client: Callable[[], DiscordBot], token: str, stop: asyncio.Event) -> None:
    retries = pauses(LONGEST_RETRY_SECONDS)
    while not stop.is_set():
        try:
            await _stay_connected(make_client(), token, stop)
        except discord.LoginFailure:
            raise SetupError(REJECTED_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise SetupError(NO_INTENT) from None
        # discord.py reconnects by itself only after a first connection. When that one fails, it
        # raises an AttributeError.
        except Exception as error:
            if isinstance(error, discord.ConnectionClosed) and error.code in HOPELESS_CLOSE_CODES:
                raise SetupError(HOPELESS_CLOSE_CODES[error.code]) from None
            log.warning("Discord can't be reached (%s). Trying again.", error.__context__ or error)
        await until_stopped(stop, asyncio.sleep(next(retries)))


async def _stay_connected(client: DiscordBot, token: str, stop: asyncio.Event) -> None:
    async with client:
        await until_stopped(stop, client.login(token))
        if not stop.is_set():
            async with client.answering():
                await until_stopped(stop, client.connect())
