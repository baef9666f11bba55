"""Downloads, look-ups and replies for one Discord message or interaction."""

import io
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from http import HTTPStatus
from typing import Any

import aiohttp
import discord

from bot.chat.messages import (
    Attachment,
    Button,
    Message,
    Reply,
    TooLateError,
    TryAgainError,
    UploadRefusedError,
)
from bot.chat.platforms import DISCORD, split_text
from bot.chat.wording.errors import NO_MORE_MESSAGES
from bot.discord.incoming import Route
from bot.queue.waiting import retrying
from core.errors import DownloadError

CONTENT_LIMIT = 2000
LABEL_LIMIT = 80
FOLLOW_UPS_OF_USER_INSTALL = 5
# Of its 15 minutes, some are left for the work.
LIFE_OF_AN_INTERACTION = timedelta(minutes=10)
# About a minute.
TRIES_OF_A_POST = 9
NETWORK_ERRORS = aiohttp.ClientError, OSError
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


class DiscordChannel:
    platform = DISCORD

    def __init__(
        self,
        client: discord.Client,
        message: Message,
        read_photos: bool,
        interaction: discord.Interaction | None = None,
    ) -> None:
        """Only the process that received an interaction has it. Another sends follow-ups."""
        self._client = client
        self._message = message
        self._route = Route.model_validate_json(message.route)
        self._read_photos = read_photos
        self._interaction = interaction
        self._posts = 0
        age = discord.utils.utcnow() - discord.utils.snowflake_time(message.id)
        if self._route.token and not interaction and age > LIFE_OF_AN_INTERACTION:
            raise TooLateError

    async def download(self, attachment: Attachment) -> bytes:
        try:
            return await self._client.http.get_from_cdn(attachment.reference)
        except (discord.HTTPException, *NETWORK_ERRORS) as error:
            if _is_transient(error):
                raise TryAgainError from error
            log.warning("A Discord download failed: %s", type(error).__name__)
            raise DownloadError from error

    async def is_from_admin(self) -> bool:
        return self._route.is_from_admin

    async def sees_every_photo(self) -> bool:
        return self._read_photos

    async def send(self, reply: Reply) -> int | None:
        parts = split_text(as_plain_text(reply.text), CONTENT_LIMIT)
        sent = None
        try:
            for index, text in enumerate(parts):
                part = reply if index == 0 else Reply("")
                buttons = reply.buttons if index == len(parts) - 1 else ()
                post = partial(self._post, replace(part, text=text, buttons=buttons))
                sent = await retrying("Discord", post, _is_transient, TRIES_OF_A_POST)
                self._posts += 1
        except (discord.Forbidden, discord.NotFound) as error:
            log.warning(
                "Discord refused a reply (%s). The bot needs Send Messages, Read Message History "
                "and Attach Files, and its message must not have been deleted.",
                error.text,
            )
        return sent.id if sent else None

    async def _post(self, part: Reply) -> discord.Message | None:
        files = _uploads(part)
        try:
            return await self._post_with(part, files)
        finally:
            # discord.py ties a file to itself, so its bytes would wait for the garbage collector.
            for file in files:
                file.fp.close()

    async def _post_with(self, part: Reply, files: list[discord.File]) -> discord.Message | None:
        route = self._route
        rest: dict[str, Any] = {"view": _view(part.buttons)} if part.buttons else {}
        if self._interaction and not self._posts:
            return await self._interaction.edit_original_response(
                content=part.text, attachments=files, **rest
            )
        if route.token:
            return await self._follow_up(route.token, part.text, rest | {"files": files})
        if files and not route.may_upload:
            raise UploadRefusedError
        if not route.channel:
            return None
        if route.may_quote:
            rest["reference"] = discord.MessageReference(
                message_id=self._message.id, channel_id=route.channel, fail_if_not_exists=False
            )
        channel = self._client.get_partial_messageable(route.channel)
        sent: discord.Message = await channel.send(part.text, files=files, **rest)
        return sent

    async def _follow_up(
        self, token: str, text: str, rest: dict[str, Any]
    ) -> discord.Message | None:
        if self._route.is_user_install:
            number = self._posts + (not self._interaction)
            if number > FOLLOW_UPS_OF_USER_INSTALL:
                return None
            if number == FOLLOW_UPS_OF_USER_INSTALL:
                text, rest = NO_MORE_MESSAGES.to(self._message.language), {}
        webhook = discord.Webhook.partial(
            self._client.application_id or 0, token, client=self._client
        )
        webhook.type = discord.WebhookType.application
        sent: discord.Message = await webhook.send(
            text, ephemeral=self._route.is_hidden, wait=True, **rest
        )
        return sent


def _is_transient(error: Exception) -> bool:
    """discord.py waits out a 429 and repeats some 5xx, but not a 503 or a lost connection."""
    if isinstance(error, discord.HTTPException):
        return error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    return isinstance(error, NETWORK_ERRORS)


def _uploads(reply: Reply) -> list[discord.File]:
    if reply.document:
        return [discord.File(io.BytesIO(reply.document.content), reply.document.name)]
    return [discord.File(io.BytesIO(reply.picture), "answer.jpg")] if reply.picture else []


def _view(buttons: Sequence[Button]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        # A form must be the first response to a press, before there is time for a query.
        form = f":{button.form}" if button.form else ""
        label = button.label.encode("utf-16-le")[: 2 * LABEL_LIMIT].decode("utf-16-le", "ignore")
        view.add_item(discord.ui.Button(label=label, custom_id=f"{BUTTON_PREFIX}{button.id}{form}"))
    # discord.py keeps each running view in memory. Presses arrive through `on_interaction`
    # instead, which also works after a restart.
    view.stop()
    return view
