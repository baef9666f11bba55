"""From Telegram's updates to neutral messages."""

import telegram

from bot.chat.commands import COMMANDS, parse_command
from bot.chat.messages import Attachment, Message

PLATFORM = "telegram"
LARGEST_BUTTON_ID = 2**63 - 1


def gallery_of(chat_id: int) -> str:
    return f"{PLATFORM}:{chat_id}"


def address_of(message: Message) -> tuple[int, int | None]:
    """The chat and the forum topic."""
    _, chat, topic = message.place.split(":")
    return int(chat), int(topic) if topic else None


def from_message(message: telegram.Message, me: telegram.User) -> Message | None:
    typed = parse_command(message.text or message.caption or "")
    if typed.bot and typed.bot.lower() != (me.username or "").lower():
        return None
    replied = _deliberately_replied_to(message)
    is_for_bot = bool(
        message.chat.type == telegram.Chat.PRIVATE
        or typed.bot
        or typed.command in COMMANDS
        or (replied and replied.from_user == me and _photos(message))
    )
    photos = _photos(message, any_file=is_for_bot)
    if typed.command and not photos and replied and replied.from_user != me:
        photos = _photos(replied)
    if not (
        photos or typed.command or (is_for_bot and (message.text or message.effective_attachment))
    ):
        return None
    sender = message.sender_chat or message.from_user or message.chat
    return Message(
        id=message.message_id,
        gallery=gallery_of(message.chat_id),
        place=_place(message),
        sender=f"{PLATFORM}:{sender.id}",
        is_for_bot=is_for_bot,
        command=typed.command,
        argument=typed.argument,
        photos=photos,
        album=message.media_group_id and f"{gallery_of(message.chat_id)}:{message.media_group_id}",
    )


def from_press(query: telegram.CallbackQuery) -> Message | None:
    if not query.message:
        return None
    data = query.data or ""
    return Message(
        id=query.message.message_id,
        gallery=gallery_of(query.message.chat.id),
        place=_place(query.message),
        sender=f"{PLATFORM}:{query.from_user.id}",
        # A client can send any data. No button has the id 0, so that reads as an expired one.
        button=int(data) if data.isdecimal() and int(data) <= LARGEST_BUTTON_ID else 0,
    )


def _place(message: telegram.MaybeInaccessibleMessage) -> str:
    # An ordinary chain of replies has a thread id too, but can't be sent to.
    topic = (
        message.message_thread_id
        if isinstance(message, telegram.Message) and message.is_topic_message
        else ""
    )
    return f"{gallery_of(message.chat.id)}:{topic}"


def _deliberately_replied_to(message: telegram.Message) -> telegram.Message | None:
    # In a forum topic, a message that replies to nothing carries the topic's opening message.
    replied = message.reply_to_message
    return None if replied is None or replied.forum_topic_created else replied


def _photos(message: telegram.Message, *, any_file: bool = True) -> tuple[Attachment, ...]:
    """A file's type is only its sender's claim, so decoding decides for files sent to the bot."""
    file: telegram.PhotoSize | telegram.Document
    if message.photo:
        file = max(message.photo, key=lambda size: size.width * size.height)
    elif message.document and (any_file or (message.document.mime_type or "").startswith("image/")):
        file = message.document
    else:
        return ()
    return (Attachment(reference=file.file_id, size=file.file_size or 0),)
