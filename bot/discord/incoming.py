"""From Discord's messages, interactions and events to neutral messages."""

import re
from collections.abc import Sequence
from typing import Self

import discord
from pydantic import BaseModel

from bot.chat.commands import COMMANDS, TypedCommand, parse_command
from bot.chat.messages import Attachment, Event, Message

PLATFORM = "discord"


class Route(BaseModel):
    """How to answer a message, as plain data, so that another process can."""

    channel: int | None = None
    """Without one, and without a token, the bot says nothing."""
    token: str | None = None
    """Of an interaction that has been deferred. It is good for 15 minutes."""
    is_from_admin: bool = False
    is_hidden: bool = False
    is_user_install: bool = False
    may_quote: bool = False
    may_upload: bool = True

    @classmethod
    def back_to(cls, message: discord.Message) -> Self:
        author = message.author
        # Discord blocks an address that is refused too often, so the bot looks before it sends.
        own = message.channel.permissions_for(message.guild.me) if message.guild else None
        return cls(
            channel=message.channel.id,
            is_from_admin=isinstance(author, discord.Member) and is_admin(author.guild_permissions),
            may_quote=own is None or own.read_message_history,
            may_upload=own is None or own.attach_files,
        )


def gallery_of(interaction: discord.Interaction) -> str:
    return _gallery(_server_of(interaction), interaction.user)


def wants_hidden_answer(interaction: discord.Interaction, typed: TypedCommand) -> bool:
    if interaction.context.dm_channel:
        return False
    follows_hidden = bool(interaction.message and interaction.message.flags.ephemeral)
    is_personal = typed.command in COMMANDS and COMMANDS[typed.command].is_personal
    return follows_hidden or is_personal or _server_of(interaction) is None


def from_interaction(
    interaction: discord.Interaction,
    typed: TypedCommand,
    files: Sequence[discord.Attachment],
    button: int | None,
) -> Message:
    route = Route(
        token=interaction.token,
        is_from_admin=is_admin(interaction.permissions),
        is_hidden=wants_hidden_answer(interaction, typed),
        is_user_install=_is_user_install(interaction),
    )
    return Message(
        id=interaction.id,
        gallery=gallery_of(interaction),
        place=f"{PLATFORM}:{interaction.channel_id}",
        sender=f"{PLATFORM}:{interaction.user.id}",
        is_group=_server_of(interaction) is not None,
        command=typed.command,
        argument=typed.argument,
        photos=_photos(files),
        button=button,
        route=route.model_dump_json(),
    )


def from_message(message: discord.Message, me: discord.ClientUser) -> Message | None:
    if message.author.bot or message.is_system():
        return None
    # `mentioned_in` would also be true for @everyone.
    is_addressed = message.guild is None or any(user.id == me.id for user in message.mentions)
    text = re.sub(rf"<@!?{me.id}>", "", message.content).strip()
    typed = parse_command(text)
    if is_addressed and not typed.command:
        typed = _without_slash(text, has_files=bool(message.attachments))
    is_for_bot = is_addressed or typed.command in COMMANDS
    files = [
        file
        for file in files_of(message, with_quoted=is_for_bot)
        if is_for_bot or (file.content_type or "").startswith("image/")
    ]
    if not is_for_bot and not files:
        return None
    return Message(
        id=message.id,
        gallery=_gallery(message.guild.id if message.guild else None, message.author),
        place=f"{PLATFORM}:{message.channel.id}",
        sender=f"{PLATFORM}:{message.author.id}",
        is_group=message.guild is not None,
        is_for_bot=is_for_bot,
        command=typed.command,
        argument=typed.argument,
        text=text if is_addressed and not typed.command else "",
        replies_to=message.reference.message_id if message.reference else None,
        photos=_photos(files),
        route=Route.back_to(message).model_dump_json(),
    )


def from_joining(guild: discord.Guild) -> Message:
    gallery = gallery_of_server(guild.id)
    message = Message.of_event(Event.JOINED, gallery, gallery, is_group=True)
    return message.model_copy(update={"route": Route(channel=_lobby(guild)).model_dump_json()})


def gallery_of_server(server_id: int) -> str:
    return f"{PLATFORM}:{server_id}"


def shard_of(gallery: str, shards: int) -> int:
    """Of a server's gallery, by Discord's formula."""
    return (int(gallery.removeprefix(f"{PLATFORM}:")) >> 22) % shards


def files_of(message: discord.Message, *, with_quoted: bool = True) -> list[discord.Attachment]:
    """Its own, or else those of the message that it forwards or replies to."""
    forwarded = [file for snapshot in message.message_snapshots for file in snapshot.attachments]
    quoted = message.reference.resolved if message.reference and with_quoted else None
    # The bot's own pictures have boxes drawn on them.
    if not isinstance(quoted, discord.Message) or quoted.author.bot:
        return message.attachments or forwarded
    return message.attachments or forwarded or quoted.attachments


def _without_slash(text: str, *, has_files: bool) -> TypedCommand:
    """Typing a slash opens Discord's menu, so a command may come bare, unless it reads as talk."""
    typed = parse_command(f"/{text}")
    command = COMMANDS.get(typed.command or "")
    if command and (command.files or (not has_files and (command.words or not typed.argument))):
        return typed
    return TypedCommand()


def _lobby(guild: discord.Guild) -> int | None:
    channels = filter(None, [guild.system_channel, *guild.text_channels])
    open_ones = (each for each in channels if each.permissions_for(guild.me).send_messages)
    return next((each.id for each in open_ones), None)


def is_admin(permissions: discord.Permissions) -> bool:
    return permissions.manage_guild or permissions.administrator


def _is_user_install(interaction: discord.Interaction) -> bool:
    """Whether a person brought the bot along to a server or a conversation that it is not in."""
    is_own = interaction.is_user_integration() and not interaction.is_guild_integration()
    return is_own and not interaction.context.dm_channel


def _server_of(interaction: discord.Interaction) -> int | None:
    return None if _is_user_install(interaction) else interaction.guild_id


def _gallery(server_id: int | None, user: discord.abc.User) -> str:
    return gallery_of_server(server_id) if server_id else f"{PLATFORM}:user:{user.id}"


def _photos(files: Sequence[discord.Attachment]) -> tuple[Attachment, ...]:
    return tuple(Attachment(reference=file.url, size=file.size) for file in files)
