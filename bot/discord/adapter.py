"""Keeps the connection to Discord up, and explains why it can't."""

import asyncio
import logging

import aiohttp
import discord

from bot.chat.inbox import Inbox
from bot.chat.stopping import until_stopped
from bot.discord.client import DiscordBot
from core.errors import SetupError

LONGEST_RETRY_SECONDS = 120
AUTHENTICATION_FAILED = 4004
REJECTED_TOKEN = (
    "Discord rejected DISCORD_TOKEN. Reset the token on the Bot page of the developer portal, "
    "and copy it again."
)

log = logging.getLogger(__name__)


async def run_discord(token: str, read_photos: bool, inbox: Inbox, stop: asyncio.Event) -> None:
    pause = 1
    while not stop.is_set():
        try:
            await _stay_connected(DiscordBot(inbox, read_photos), token, inbox, stop)
        except discord.LoginFailure:
            raise SetupError(REJECTED_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise SetupError(
                "DISCORD_READ_PHOTOS needs the Message Content intent. Switch that on, on the Bot "
                "page of the developer portal, or unset DISCORD_READ_PHOTOS."
            ) from None
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise SetupError(REJECTED_TOKEN) from None
            raise
        except (OSError, aiohttp.ClientError, discord.DiscordServerError) as error:
            # discord.py reconnects by itself, but only once it has logged in.
            log.warning("Discord can't be reached (%s). Trying again in %d s.", error, pause)
            await until_stopped(stop, asyncio.create_task(asyncio.sleep(pause)))
            pause = min(2 * pause, LONGEST_RETRY_SECONDS)


async def _stay_connected(
    client: DiscordBot, token: str, inbox: Inbox, stop: asyncio.Event
) -> None:
    async with client:
        connection = asyncio.create_task(client.start(token))
        try:
            await until_stopped(stop, connection)
            # Replies go over HTTP, so they can finish after the gateway has stopped listening.
            connection.cancel()
            await inbox.drain()
        finally:
            connection.cancel()
