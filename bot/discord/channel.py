"""Downloads, look-ups and replies for one Discord message or interaction."""

import io
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import aiohttp
import discord

from bot.chat.messages import (
    Attachment,
    Button,
    Reply,
    UploadRefusedError,
    split_text,
    utf16_length,
)
from bot.chat.platforms import DISCORD
from bot.chat.wording import NO_MORE_MESSAGES
from bot.discord.incoming import files_of, is_user_install
from core.errors import DownloadError

CONTENT_LIMIT = 2000
LABEL_LIMIT = 80
FOLLOW_UPS_OF_USER_INSTALL = 5
BUTTON_PREFIX = "whichcat:"
# `escape_markdown` misses <#channel> tags, links, and all that lies between "[" and "](...)".
MARKUP = re.compile(r"[\\*_~|`\[\]<>]|^[#-]|(?<=:)/(?=/)|(?<=\.gg)/|(?<=\.com)/", re.MULTILINE)
LINK = re.compile(r"https?://[^\s<>]+")

log = logging.getLogger(__name__)


def as_plain_text(text: str) -> str:
    # A pet's link has a line to itself, which no name does. The brackets spare it a preview.
    return "\n".join(
        f"<{line}>"
        if LINK.fullmatch(line)
        else discord.utils.escape_mentions(MARKUP.sub(r"\\\g<0>", line))
        for line in text.split("\n")
    )


class _Channel(ABC):
    platform = DISCORD

    def __init__(
        self, files: Sequence[discord.Attachment], read_photos: bool, sender: discord.Permissions
    ) -> None:
        self._files = {str(file.id): file for file in files}
        self._read_photos = read_photos
        self._sender = sender

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return await self._files[attachment.reference].read()
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError) as error:
            log.warning("A Discord download failed: %s", type(error).__name__)
            raise DownloadError from error

    async def is_from_admin(self) -> bool:
        return self._sender.manage_guild or self._sender.administrator

    async def sees_every_photo(self) -> bool:
        return self._read_photos

    async def send(self, reply: Reply) -> int | None:
        parts = split_text(as_plain_text(reply.text), CONTENT_LIMIT, utf16_length)
        sent = None
        try:
            for index, text in enumerate(parts):
                is_last = index == len(parts) - 1
                view = {"view": _view(reply.buttons)} if reply.buttons and is_last else {}
                sent = await self._post(text, _uploads(reply) if index == 0 else [], view)
        except (discord.Forbidden, discord.NotFound) as error:
            log.warning(
                "Discord refused a reply (%s). The bot needs Send Messages, Read Message History "
                "and Attach Files, and its message must not have been deleted.",
                error.text,
            )
        return sent.id if sent else None

    @abstractmethod
    async def _post(
        self, text: str, files: list[discord.File], view: dict[str, Any]
    ) -> discord.Message | None: ...


class InteractionChannel(_Channel):
    """The interaction must have been deferred already."""

    def __init__(
        self,
        interaction: discord.Interaction,
        files: Sequence[discord.Attachment],
        read_photos: bool,
        is_hidden: bool,
    ) -> None:
        super().__init__(files, read_photos, interaction.permissions)
        self._interaction = interaction
        self._is_hidden = is_hidden
        self._posts = 0

    async def _post(
        self, text: str, files: list[discord.File], view: dict[str, Any]
    ) -> discord.Message | None:
        follow_up, self._posts = self._posts, self._posts + 1
        if not follow_up:
            return await self._interaction.edit_original_response(
                content=text, attachments=files, **view
            )
        if is_user_install(self._interaction):
            if follow_up > FOLLOW_UPS_OF_USER_INSTALL:
                return None
            if follow_up == FOLLOW_UPS_OF_USER_INSTALL:
                text, files, view = NO_MORE_MESSAGES, [], {}
        sent: discord.Message = await self._interaction.followup.send(
            text, files=files, ephemeral=self._is_hidden, wait=True, **view
        )
        return sent


class TextChannel(_Channel):
    """Without a channel it says nothing."""

    def __init__(
        self,
        channel: discord.abc.Messageable | None,
        read_photos: bool,
        files: Sequence[discord.Attachment] = (),
        sender: discord.Permissions | None = None,
    ) -> None:
        super().__init__(files, read_photos, sender or discord.Permissions.none())
        self._channel = channel
        self._reference: dict[str, Any] = {}
        self._may_upload = True

    @classmethod
    def answering(cls, message: discord.Message, read_photos: bool) -> Self:
        author = message.author
        sender = author.guild_permissions if isinstance(author, discord.Member) else None
        made = cls(message.channel, read_photos, files_of(message), sender)
        # Discord blocks an address that is refused too often, so the bot looks before it sends.
        own = message.channel.permissions_for(message.guild.me) if message.guild else None
        if own is None or own.read_message_history:
            made._reference = {"reference": message.to_reference(fail_if_not_exists=False)}
        made._may_upload = own is None or own.attach_files
        return made

    async def _post(
        self, text: str, files: list[discord.File], view: dict[str, Any]
    ) -> discord.Message | None:
        if files and not self._may_upload:
            raise UploadRefusedError
        if self._channel is None:
            return None
        sent: discord.Message = await self._channel.send(
            text, files=files, **self._reference, **view
        )
        return sent


def _uploads(reply: Reply) -> list[discord.File]:
    if reply.document:
        return [discord.File(io.BytesIO(reply.document.content), reply.document.name)]
    return [discord.File(io.BytesIO(reply.picture), "answer.jpg")] if reply.picture else []


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        # A form must be the first response to a press, before there is time for a query.
        form = f":{button.typing}" if button.typing else ""
        label = button.label.encode("utf-16-le")[: 2 * LABEL_LIMIT].decode("utf-16-le", "ignore")
        view.add_item(discord.ui.Button(label=label, custom_id=f"{BUTTON_PREFIX}{button.id}{form}"))
    # discord.py keeps each running view in memory. Presses arrive through `on_interaction`
    # instead, which also works after a restart.
    view.stop()
    return view
