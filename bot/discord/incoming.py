"""From Discord's messages and interactions to neutral messages."""

import re
from collections.abc import Sequence

import discord

from bot.chat.commands import COMMANDS, Typed, parse_command
from bot.chat.messages import Attachment, Message

PLATFORM = "discord"


def from_interaction(
    interaction: discord.Interaction,
    typed: Typed,
    files: Sequence[discord.Attachment] = (),
    button: int | None = None,
) -> Message:
    # An app that only a user installed can be called from servers that never added it.
    is_visitor = interaction.is_user_integration() and not interaction.is_guild_integration()
    return Message(
        id=interaction.id,
        gallery=_gallery(None if is_visitor else interaction.guild_id, interaction.user),
        place=f"{PLATFORM}:{interaction.channel_id}",
        sender=f"{PLATFORM}:{interaction.user.id}",
        command=typed.command,
        argument=typed.argument,
        photos=_photos(files),
        button=button,
    )


def from_message(message: discord.Message, me: discord.ClientUser) -> Message | None:
    if message.author.bot or message.is_system():
        return None
    # `mentioned_in` would also be true for @everyone.
    is_addressed = message.guild is None or any(user.id == me.id for user in message.mentions)
    text = re.sub(rf"<@!?{me.id}>", "", message.content).strip()
    typed = parse_command(text)
    if is_addressed and (bare := parse_command(f"/{text}")).command in COMMANDS:
        typed = bare
    is_for_bot = is_addressed or typed.command in COMMANDS
    files = [
        file
        for file in message.attachments
        if is_for_bot or (file.content_type or "").startswith("image/")
    ]
    if not is_for_bot and not files:
        return None
    return Message(
        id=message.id,
        gallery=_gallery(message.guild.id if message.guild else None, message.author),
        place=f"{PLATFORM}:{message.channel.id}",
        sender=f"{PLATFORM}:{message.author.id}",
        is_for_bot=is_for_bot,
        command=typed.command,
        argument=typed.argument,
        photos=_photos(files),
    )


def _gallery(server_id: int | None, user: discord.abc.User) -> str:
    return f"{PLATFORM}:{server_id}" if server_id else f"{PLATFORM}:user:{user.id}"


def _photos(files: Sequence[discord.Attachment]) -> tuple[Attachment, ...]:
    return tuple(Attachment(reference=str(file.id), size=file.size) for file in files)
