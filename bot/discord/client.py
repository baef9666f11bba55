"""Delivers Discord's events to the inbox."""

import logging
import re
from collections.abc import Sequence

import discord
from discord import app_commands

from bot.chat.commands import COMMANDS, Typed
from bot.chat.inbox import Inbox
from bot.chat.messages import Event, Typing
from bot.discord import incoming
from bot.discord.channel import BUTTON_PREFIX, InteractionChannel, TextChannel
from bot.discord.forms import TextForm
from bot.discord.slash import slash_command, sync_if_changed

BUTTON_ID = re.compile(rf"{BUTTON_PREFIX}([0-9]{{1,18}})(?::({'|'.join(Typing)}))?")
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
    def __init__(self, inbox: Inbox, read_photos: bool) -> None:
        # Or discord.py warns that libraries for voice are missing.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=read_photos),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self._inbox = inbox
        self._read_photos = read_photos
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
            ("Which cat?", self._name_message),
            ("Register this cat", self._register_message),
        ):
            self.tree.add_command(app_commands.ContextMenu(name=name, callback=callback))

    async def setup_hook(self) -> None:
        await sync_if_changed(self.tree)

    async def on_ready(self) -> None:
        invitation = discord.utils.oauth_url(self.application_id or 0, permissions=PERMISSIONS)
        log.info("Discord: ready as %s. Add it to a server at %s", self.user, invitation)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self._report(guild, Event.JOINED)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._report(guild, Event.PRESENT)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        await self._report(guild, Event.LEFT)

    async def on_message(self, event: discord.Message) -> None:
        if self.user and (message := incoming.from_message(event, self.user)):
            await self._inbox.deliver(message, TextChannel.answering(event, self._read_photos))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        pressed = BUTTON_ID.fullmatch(str(dict(interaction.data or {}).get("custom_id")))
        if not pressed:
            return

        async def press(source: discord.Interaction, text: str) -> None:
            await self._submit(source, Typed(argument=text), (), int(pressed[1]))

        if pressed[2]:
            await interaction.response.send_modal(TextForm(Typing(pressed[2]), press))
        else:
            await press(interaction, "")

    async def _name_message(
        self, interaction: discord.Interaction, target: discord.Message
    ) -> None:
        await self._submit(interaction, Typed("who"), incoming.files_of(target), None)

    async def _register_message(
        self, interaction: discord.Interaction, target: discord.Message
    ) -> None:
        async def register(source: discord.Interaction, name: str) -> None:
            await self._submit(source, Typed("register", name), incoming.files_of(target), None)

        await interaction.response.send_modal(TextForm(Typing.NAME, register))

    async def _submit(
        self,
        interaction: discord.Interaction,
        typed: Typed,
        files: Sequence[discord.Attachment],
        button: int | None,
    ) -> None:
        is_hidden = incoming.wants_hidden_answer(interaction, typed)
        # Discord drops an interaction that has no response within three seconds.
        await interaction.response.defer(thinking=True, ephemeral=is_hidden)
        await self._inbox.deliver(
            incoming.from_interaction(interaction, typed, files, button),
            InteractionChannel(interaction, files, self._read_photos, is_hidden),
            patience=SECONDS_IN_QUEUE,
        )

    async def _complete(
        self, interaction: discord.Interaction, typed: str, archived: bool
    ) -> list[str]:
        gallery = incoming.gallery_of(interaction)
        return await self._inbox.names(gallery, typed, archived=archived, most=MOST_CHOICES)

    async def _report(self, guild: discord.Guild, event: Event) -> None:
        lobby = _lobby(guild) if event is Event.JOINED else None
        await self._inbox.deliver(
            incoming.from_event(guild, event), TextChannel(lobby, self._read_photos)
        )


def _lobby(guild: discord.Guild) -> discord.TextChannel | None:
    channels = filter(None, [guild.system_channel, *guild.text_channels])
    return next((each for each in channels if each.permissions_for(guild.me).send_messages), None)
