"""How to answer a Discord message, as plain data, so that another process can."""

from typing import Self

import discord
from pydantic import BaseModel


class Route(BaseModel):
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


def is_admin(permissions: discord.Permissions) -> bool:
    return permissions.manage_guild or permissions.administrator
