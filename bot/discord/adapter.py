"""Connects to Discord and delivers its events to the inbox."""

import asyncio
import logging
import re
from collections.abc import Sequence

import aiohttp
import discord
from discord import app_commands

from bot.chat.commands import COMMANDS, Typed
from bot.chat.inbox import Inbox
from bot.chat.stopping import until_stopped
from bot.discord import incoming
from bot.discord.channel import BUTTON_PREFIX, DiscordChannel
from bot.discord.slash import slash_command, sync_if_changed
from core.errors import SetupError

LONGEST_RETRY_SECONDS = 120
AUTHENTICATION_FAILED = 4004
BUTTON_ID = re.compile(rf"{BUTTON_PREFIX}([0-9]{{1,18}})")
REJECTED_TOKEN = (
    "Discord rejected DISCORD_TOKEN. Reset the token on the Bot page of the developer portal, "
    "and copy it again."
)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    attach_files=True,
    embed_links=True,
)

log = logging.getLogger(__name__)


class DiscordBot(discord.Client):
    def __init__(self, inbox: Inbox, read_photos: bool) -> None:
        # Or discord.py warns that libraries for voice are missing.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=read_photos),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._inbox = inbox
        self.tree = app_commands.CommandTree(self)
        for command in COMMANDS.values():
            self.tree.add_command(slash_command(command, self._submit))

    async def setup_hook(self) -> None:
        await sync_if_changed(self.tree)

    async def on_ready(self) -> None:
        invitation = discord.utils.oauth_url(self.application_id or 0, permissions=PERMISSIONS)
        log.info("Discord: ready as %s. Add it to a server at %s", self.user, invitation)

    async def on_message(self, event: discord.Message) -> None:
        if self.user and (message := incoming.from_message(event, self.user)):
            await self._inbox.deliver(message, DiscordChannel(event, event.attachments))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if pressed := BUTTON_ID.fullmatch(str(dict(interaction.data or {}).get("custom_id"))):
            await self._submit(interaction, Typed(), button=int(pressed[1]))

    async def _submit(
        self,
        interaction: discord.Interaction,
        typed: Typed,
        files: Sequence[discord.Attachment] = (),
        button: int | None = None,
    ) -> None:
        # Discord drops an interaction that has no response within three seconds.
        await interaction.response.defer(thinking=True)
        message = incoming.from_interaction(interaction, typed, files, button)
        await self._inbox.deliver(message, DiscordChannel(interaction, files))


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
