"""Downloads and replies for one Discord message or interaction."""

import io
import logging
import re
from collections.abc import Sequence
from typing import Any

import aiohttp
import discord

from bot.chat.messages import Attachment, Button, Reply, split_text, utf16_length
from core.errors import DownloadError

CONTENT_LIMIT = 2000
LABEL_LIMIT = 80
BUTTON_PREFIX = "whichcat:"
# `escape_markdown` leaves <#channel>, <t:time> and <:emoji:> tags alone, and links.
TAG_OR_LINK = re.compile(r"<|(?<=:)/(?=/)")

log = logging.getLogger(__name__)


def as_plain_text(text: str) -> str:
    escaped = discord.utils.escape_markdown(text, ignore_links=False)
    return TAG_OR_LINK.sub(r"\\\g<0>", discord.utils.escape_mentions(escaped))


class DiscordChannel:
    """An interaction must have been deferred already."""

    def __init__(
        self,
        source: discord.Interaction | discord.Message,
        files: Sequence[discord.Attachment] = (),
    ) -> None:
        self._source = source
        self._files = {str(file.id): file for file in files}
        self._has_answered = False

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return await self._files[attachment.reference].read()
        except (discord.HTTPException, aiohttp.ClientError, TimeoutError) as error:
            log.warning("A Discord download failed: %s", type(error).__name__)
            raise DownloadError from error

    async def send(self, reply: Reply) -> None:
        parts = split_text(as_plain_text(reply.text), CONTENT_LIMIT, utf16_length)
        try:
            for index, text in enumerate(parts):
                picture = reply.picture if index == 0 else None
                await self._post(text, picture, reply.buttons if index == len(parts) - 1 else ())
        except discord.Forbidden:
            log.warning(
                "Discord does not let the bot reply in a channel. It needs Send Messages, "
                "Read Message History and Attach Files."
            )

    async def _post(self, text: str, picture: bytes | None, buttons: Sequence[Button]) -> None:
        files = [discord.File(io.BytesIO(picture), "answer.jpg")] if picture else []
        view: dict[str, Any] = {"view": _view(buttons)} if buttons else {}
        source = self._source
        if isinstance(source, discord.Message):
            reference = source.to_reference(fail_if_not_exists=False)
            await source.channel.send(text, files=files, reference=reference, **view)
        elif self._has_answered:
            await source.followup.send(text, files=files, **view)
        else:
            await source.edit_original_response(content=text, attachments=files, **view)
        self._has_answered = True


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        view.add_item(
            discord.ui.Button(
                label=button.label[:LABEL_LIMIT], custom_id=f"{BUTTON_PREFIX}{button.id}"
            )
        )
    # discord.py keeps each running view in memory. Presses arrive through `on_interaction`
    # instead, which also works after a restart.
    view.stop()
    return view
