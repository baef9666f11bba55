"""Downloads and replies for one Telegram message."""

import logging
import re
from typing import Any

import telegram
from telegram.constants import MessageLimit
from telegram.error import BadRequest, Forbidden, TelegramError

from bot.chat.commands import COMMANDS
from bot.chat.messages import Attachment, Message, Reply, split_text, utf16_length
from bot.telegram.incoming import address_of
from core.errors import DownloadError, FileTooLargeError

DOWNLOAD_LIMIT = 20 * 2**20
BUTTONS_IN_ROW = 2
OWN_COMMAND = re.compile(rf"(?<!\S)/({'|'.join(COMMANDS)})\b")
MENTION = re.compile(r"(?<!\w)@")
WORD_JOINER = "\u2060"

log = logging.getLogger(__name__)


class TelegramChannel:
    def __init__(self, bot: telegram.Bot, message: Message) -> None:
        self._bot = bot
        self._chat, topic = address_of(message)
        self._is_group = self._chat < 0
        self._address: dict[str, Any] = {
            "chat_id": self._chat,
            "message_thread_id": topic,
            "reply_parameters": telegram.ReplyParameters(
                message.id, allow_sending_without_reply=True
            ),
        }

    async def download(self, attachment: Attachment) -> bytes:
        try:
            file = await self._bot.get_file(attachment.reference)
            return bytes(await file.download_as_bytearray())
        except TelegramError as error:
            # Only Telegram's own server has this limit, so its refusal is the test.
            if isinstance(error, BadRequest) and "too big" in error.message:
                raise FileTooLargeError(DOWNLOAD_LIMIT) from error
            log.warning("A Telegram download failed: %s", error)
            raise DownloadError from error

    async def send(self, reply: Reply) -> None:
        try:
            await self._send(reply)
        except Forbidden as error:
            log.warning("Telegram does not let the bot write to chat %d: %s", self._chat, error)

    async def _send(self, reply: Reply) -> None:
        limit = MessageLimit.CAPTION_LENGTH if reply.picture else MessageLimit.MAX_TEXT_LENGTH
        parts = split_text(self._as_plain_text(reply.text), limit, utf16_length)
        for index, text in enumerate(parts):
            markup = self._markup(reply) if index == len(parts) - 1 else None
            if reply.picture and index == 0:
                await self._bot.send_photo(
                    photo=reply.picture,
                    filename="answer.jpg",
                    caption=text,
                    reply_markup=markup,
                    **self._address,
                )
            else:
                await self._bot.send_message(
                    text=text,
                    reply_markup=markup,
                    link_preview_options=telegram.LinkPreviewOptions(is_disabled=True),
                    **self._address,
                )

    def _as_plain_text(self, text: str) -> str:
        # Even without a parse mode, a cat named @someone would notify that person.
        text = MENTION.sub(f"@{WORD_JOINER}", text)
        # Under privacy mode, only a command with the bot's name is sure to reach it.
        return OWN_COMMAND.sub(rf"/\1@{self._bot.username}", text) if self._is_group else text

    def _markup(self, reply: Reply) -> telegram.InlineKeyboardMarkup | telegram.ForceReply | None:
        if reply.expects_answer and self._is_group:
            # A reply is the only photo that privacy mode is sure to deliver.
            return telegram.ForceReply(selective=True)
        keys = [
            telegram.InlineKeyboardButton(button.label, callback_data=str(button.id))
            for button in reply.buttons
        ]
        rows = [
            keys[start : start + BUTTONS_IN_ROW] for start in range(0, len(keys), BUTTONS_IN_ROW)
        ]
        return telegram.InlineKeyboardMarkup(rows) if rows else None
