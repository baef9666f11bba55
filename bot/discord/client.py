"""Delivers Discord's events to the inbox."""

import logging
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial

import discord
from discord import app_commands

from bot.chat.commands import COMMANDS, TypedCommand
from bot.chat.messages import Form, Message
from bot.chat.wording.text import _
from bot.discord import incoming
from bot.discord.channel import BUTTON_PREFIX, DiscordChannel
from bot.discord.slash import TextForm, slash_command, sync_if_changed
from bot.queue.account import Account
from bot.queue.inbox import Inbox
from bot.queue.waiting import retrying
from core import limits
from core.errors import StorageError

BUTTON_ID = re.compile(rf"{BUTTON_PREFIX}([0-9]{{1,18}})(?::({'|'.join(Form)}))?")
MOST_CHOICES = 25
# An interaction can be answered for 15 minutes.
SECONDS_IN_QUEUE = 5 * 60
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
    def __init__(
        self,
        inbox: Inbox,
        read_photos: bool,
        shard: int = 0,
        shards: int = 1,
        on_state: Callable[[bool], None] = lambda _is_connected: None,
    ) -> None:
        # Or discord.py warns that libraries for voice are missing.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=read_photos),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            shard_id=shard,
            shard_count=shards,
        )
        self._inbox = inbox
        self._read_photos = read_photos
        self._shard, self._shards = shard, shards
        self._on_state = on_state
        self.tree = app_commands.CommandTree(
            self,
            allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
            allowed_contexts=app_commands.AppCommandContext(
                guild=True, dm_channel=True, private_channel=True
            ),
        )
        for command in COMMANDS.values():
            self.tree.add_command(slash_command(command, self._submit, self._complete))
        for name, callback in (
            (_("Which cat?"), self._name_message),
            (_("Register this cat"), self._register_message),
        ):
            self.tree.add_command(app_commands.ContextMenu(name=name, callback=callback))

    async def setup_hook(self) -> None:
        if self._shard == 0:
            await sync_if_changed(self.tree)

    @asynccontextmanager
    async def answering(self) -> AsyncIterator[None]:
        """Takes over what a dead process left of this shard. Leaving waits for the answers.

        Those go over HTTP, so they can finish after the gateway has stopped listening.
        """
        async with self._inbox.answering(self._account):
            try:
                yield
            finally:
                self._on_state(False)

    async def on_ready(self) -> None:
        await self._servers_changed()
        self._on_state(True)
        invitation = discord.utils.oauth_url(self.application_id or 0, permissions=PERMISSIONS)
        shard = f" on shard {self._shard} of {self._shards}" * (self._shards > 1)
        log.info("Discord: ready as %s%s. Add it to a server at %s", self.user, shard, invitation)

    async def on_resumed(self) -> None:
        self._on_state(True)

    async def on_disconnect(self) -> None:
        self._on_state(False)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self._servers_changed()
        await self._deliver(incoming.from_joining(guild))

    async def on_guild_remove(self, _guild: discord.Guild) -> None:
        await self._servers_changed()

    async def on_message(self, event: discord.Message) -> None:
        if self.user and (message := incoming.from_message(event, self.user)):
            await self._deliver(message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        pressed = BUTTON_ID.fullmatch(str(dict(interaction.data or {}).get("custom_id")))
        if not pressed:
            return
        press = partial(self._submit, button=int(pressed[1]))
        if pressed[2]:
            await interaction.response.send_modal(TextForm(Form(pressed[2]), None, (), press))
        else:
            await press(interaction, TypedCommand(), ())

    async def _name_message(
        self, interaction: discord.Interaction, target: discord.Message
    ) -> None:
        await self._submit(interaction, TypedCommand("who"), incoming.files_of(target))

    async def _register_message(
        self, interaction: discord.Interaction, target: discord.Message
    ) -> None:
        form = TextForm(Form.NAME, "register", incoming.files_of(target), self._submit)
        await interaction.response.send_modal(form)

    async def _submit(
        self,
        interaction: discord.Interaction,
        typed: TypedCommand,
        files: Sequence[discord.Attachment],
        button: int | None = None,
    ) -> None:
        is_hidden = incoming.wants_hidden_answer(interaction, typed)
        # Discord drops an interaction that has no response within three seconds.
        await interaction.response.defer(thinking=True, ephemeral=is_hidden)
        message = incoming.from_interaction(interaction, typed, files, button)
        await self._deliver(message, interaction)

    async def _deliver(
        self, message: Message, interaction: discord.Interaction | None = None
    ) -> None:
        channel = DiscordChannel(self, message, self._read_photos, interaction)
        patience = SECONDS_IN_QUEUE if interaction else None
        await self._account.tasks.start(
            self._inbox.deliver(message, channel, self._account, patience)
        )

    async def _complete(
        self, interaction: discord.Interaction, typed: str, archived: bool
    ) -> list[str]:
        gallery = incoming.gallery_of(interaction)
        galleries = self._inbox.app.galleries
        return await galleries.names_containing(gallery, typed, archived, MOST_CHOICES)

    async def _note_servers(self) -> None:
        """Discord lists a shard's servers at each login, with those that are in an outage."""
        gone = await self._inbox.app.galleries.set_memberships(
            f"{incoming.PLATFORM}:{self.application_id}",
            {incoming.gallery_of_server(guild.id) for guild in self.guilds},
            lambda gallery: incoming.shard_of(gallery, self._shards) == self._shard,
        )
        for gallery in gone:
            log.info(
                "Discord: %s has removed the bot. Its data goes in %d days.",
                gallery,
                limits.DAYS_AFTER_REMOVAL,
            )

    async def _servers_changed(self) -> None:
        await retrying("The database", self._note_servers, lambda it: isinstance(it, StorageError))

    @cached_property
    def _account(self) -> Account:
        """Known once the client has logged in."""
        reopen = partial(DiscordChannel, self, read_photos=self._read_photos)
        return Account(f"{incoming.PLATFORM}:{self.application_id}:{self._shard}", reopen)
