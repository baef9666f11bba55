"""Downloads, look-ups and replies for one Telegram message."""

import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import telegram
from telegram.constants import MessageLimit
from telegram.error import (
    BadRequest,
    ChatMigrated,
    Forbidden,
    InvalidToken,
    RetryAfter,
    TelegramError,
)

from bot.chat.commands import COMMANDS
from bot.chat.messages import (
    Attachment,
    Button,
    ChannelClosedError,
    Message,
    Reply,
    TryAgainError,
    UploadRefusedError,
)
from bot.chat.platforms import TELEGRAM, split_text
from bot.chat.wording.errors import NO_PICTURE
from bot.telegram.calls import insisting, is_transient, seconds_asked
from bot.telegram.incoming import address_of, id_in, moved
from core.errors import DownloadError, FileTooLargeError

DOWNLOAD_LIMIT = 20 * 2**20
TRIES = 3
# About an hour.
TRIES_OF_A_TEXT = 120
# A phone cuts off what does not fit its row.
CHARACTERS_IN_ROW = 32
BUTTONS_IN_ROW = 4
OWN_COMMAND = re.compile(rf"(?<!\S)/({'|'.join(COMMANDS)})\b")
MENTION = re.compile(r"(?<!\w)@")
WORD_JOINER = "\u2060"
ADMINS = {telegram.ChatMember.OWNER, telegram.ChatMember.ADMINISTRATOR}

log = logging.getLogger(__name__)


class TelegramChannel:
    platform = TELEGRAM

    def __init__(
        self, bot: telegram.Bot, message: Message, accept: Callable[[Message], Awaitable[None]]
    ) -> None:
        """`accept` takes the news that the group has become a supergroup."""
        self._bot = bot
        self._message = message
        self._accept = accept
        self._chat, self._topic = address_of(message)
        self._replies_to = message.id

    async def download(self, attachment: Attachment) -> bytes:
        try:
            file = await self._bot.get_file(attachment.reference)
            return bytes(await file.download_as_bytearray())
        except RetryAfter as limit:
            raise TryAgainError(seconds_asked(limit)) from limit
        except TelegramError as error:
            if is_transient(error):
                raise TryAgainError from error
            # Only Telegram's own server has this limit, so its refusal is the test.
            if isinstance(error, BadRequest) and "too big" in error.message:
                raise FileTooLargeError(DOWNLOAD_LIMIT) from error
            log.warning("A Telegram download failed: %s", error)
            raise DownloadError from error

    async def is_from_admin(self) -> bool:
        # An anonymous admin writes as the group itself.
        sender = id_in(self._message.sender)
        return sender == self._chat or (sender > 0 and await self._is_admin(sender))

    async def sees_every_photo(self) -> bool:
        return bool(self._bot.can_read_all_group_messages) or await self._is_admin(self._bot.id)

    async def send(self, reply: Reply) -> int | None:
        try:
            try:
                return await self._send_at_least_the_words(reply)
            except ChatMigrated as migration:
                await self._accept(moved(self._chat, migration.new_chat_id))
                self._chat, self._replies_to = migration.new_chat_id, 0
                return await self._send_at_least_the_words(reply)
        except InvalidToken as error:
            raise ChannelClosedError from error
        except (Forbidden, BadRequest) as error:
            if isinstance(error, BadRequest) and "rights" not in error.message:
                raise
            if isinstance(error, BadRequest) and (reply.picture or reply.document):
                raise UploadRefusedError from error
            log.warning("Telegram does not let the bot write to chat %d: %s", self._chat, error)
            return None

    async def _is_admin(self, user: int) -> bool:
        try:
            member = await insisting(partial(self._bot.get_chat_member, self._chat, user), TRIES)
            return member.status in ADMINS
        except TelegramError as error:
            log.warning("Telegram does not say who is an admin of chat %d: %s", self._chat, error)
            return False

    async def _send_at_least_the_words(self, reply: Reply) -> int:
        try:
            return await self._send(reply)
        except TelegramError as error:
            if not reply.picture or not is_transient(error):
                raise
        text = f"{reply.text}\n\n{NO_PICTURE.to(self._message.language)}"
        return await self._send(replace(reply, text=text, picture=None))

    async def _send(self, reply: Reply) -> int:
        has_file = reply.picture or reply.document
        limit = MessageLimit.CAPTION_LENGTH if has_file else MessageLimit.MAX_TEXT_LENGTH
        parts = split_text(self._as_plain_text(reply.text), limit)
        quote = telegram.ReplyParameters(self._replies_to, allow_sending_without_reply=True)
        for index, text in enumerate(parts):
            rest: dict[str, Any] = {
                "chat_id": self._chat,
                "message_thread_id": self._topic,
                "reply_parameters": quote if self._replies_to else None,
                "reply_markup": self._markup(reply) if index == len(parts) - 1 else None,
            }
            if reply.picture and index == 0:
                rest |= {"photo": reply.picture, "filename": "answer.jpg", "caption": text}
                sent = await insisting(partial(self._bot.send_photo, **rest), TRIES)
            elif reply.document and index == 0:
                file = reply.document
                rest |= {"document": file.content, "filename": file.name, "caption": text}
                sent = await insisting(partial(self._bot.send_document, **rest), TRIES)
            else:
                rest |= {"text": text, "disable_web_page_preview": True}
                sent = await insisting(partial(self._bot.send_message, **rest), TRIES_OF_A_TEXT)
        return sent.message_id

    def _as_plain_text(self, text: str) -> str:
        # Even without a parse mode, a cat named @someone would notify that person.
        text = MENTION.sub(f"@{WORD_JOINER}", text)
        # Under privacy mode, only a command with the bot's name is sure to reach it.
        is_group = self._message.is_group
        return OWN_COMMAND.sub(rf"/\1@{self._bot.username}", text) if is_group else text

    def _markup(self, reply: Reply) -> telegram.InlineKeyboardMarkup | telegram.ForceReply | None:
        if reply.expects_answer and self._message.is_group and self._message.button is None:
            # A reply is the only answer that privacy mode is sure to deliver. After a button, the
            # prompt replies to the bot itself, so it could single out no one.
            return telegram.ForceReply(selective=True)
        keys = [
            [telegram.InlineKeyboardButton(key.label, callback_data=str(key.id)) for key in row]
            for row in _rows(reply.buttons)
        ]
        return telegram.InlineKeyboardMarkup(keys) if keys else None


def _rows(buttons: Sequence[Button]) -> list[list[Button]]:
    """Buttons in a row are equally wide, so its longest label decides."""
    rows: list[list[Button]] = []
    for button in buttons:
        row = [*rows[-1], button] if rows else []
        width = len(row) * max((len(key.label) for key in row), default=0)
        if row and len(row) <= BUTTONS_IN_ROW and width <= CHARACTERS_IN_ROW:
            rows[-1] = row
        else:
            rows.append([button])
    return rows
