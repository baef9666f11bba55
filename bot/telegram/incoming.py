"""From Telegram's updates to neutral messages."""

import logging

import telegram

from bot.chat.commands import COMMANDS, parse_command
from bot.chat.messages import Attachment, Event, Message

PLATFORM = "telegram"
LARGEST_BUTTON_ID = 2**63 - 1

log = logging.getLogger(__name__)


def gallery_of(chat_id: int) -> str:
    return f"{PLATFORM}:{chat_id}"


def id_in(key: str) -> int:
    return int(key.removeprefix(f"{PLATFORM}:"))


def address_of(message: Message) -> tuple[int, int | None]:
    """The chat and the forum topic."""
    _, chat, topic = message.place.split(":")
    return int(chat), int(topic) if topic else None


def from_update(update: telegram.Update, me: telegram.User) -> Message | None:
    try:
        if update.message:
            return _from_message(update.message, me)
        if update.callback_query:
            return _from_press(update.callback_query)
        if update.my_chat_member:
            return _from_membership(update.my_chat_member)
    except Exception:
        # Unconfirmed, it would come again and again, and hold up every update behind it.
        log.exception("A Telegram update could not be read")
    return None


def _from_message(message: telegram.Message, me: telegram.User) -> Message | None:
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        chat = message.chat_id
        return moved(message.migrate_from_chat_id or chat, message.migrate_to_chat_id or chat)
    words = message.text or message.caption or ""
    typed = parse_command(words)
    if typed.bot and typed.bot.lower() != (me.username or "").lower():
        return None
    replied = _deliberately_replied_to(message)
    prompt = replied.message_id if replied and replied.from_user == me else None
    is_mentioned = f"@{me.username}".lower() in words.lower().split()
    is_for_bot = bool(
        not _is_group(message.chat)
        or typed.bot
        or typed.command in COMMANDS
        or is_mentioned
        or (prompt and _photos(message))
    )
    photos = _photos(message, any_file=is_for_bot)
    # The bot's own pictures have boxes drawn on them, but its exports can be imported.
    if (typed.command or is_mentioned) and replied and (not prompt or replied.document):
        photos = photos or _photos(replied)
    text = words if (is_for_bot or prompt) and not (typed.command or is_mentioned) else ""
    if not (
        photos or text or typed.command or (is_for_bot and (words or message.effective_attachment))
    ):
        return None
    sender = message.sender_chat or message.from_user or message.chat
    return Message(
        id=message.message_id,
        gallery=gallery_of(message.chat_id),
        place=_place(message),
        sender=f"{PLATFORM}:{sender.id}",
        is_group=_is_group(message.chat),
        is_for_bot=is_for_bot,
        command=typed.command,
        argument=typed.argument,
        text=text,
        replies_to=prompt,
        photos=photos,
        album=message.media_group_id and f"{gallery_of(message.chat_id)}:{message.media_group_id}",
    )


def _from_press(query: telegram.CallbackQuery) -> Message | None:
    if not query.message:
        return None
    data = query.data or ""
    return Message(
        id=query.message.message_id,
        gallery=gallery_of(query.message.chat.id),
        place=_place(query.message),
        sender=f"{PLATFORM}:{query.from_user.id}",
        is_group=_is_group(query.message.chat),
        # A client can send any data. No button has the id 0, so that reads as an expired one.
        button=int(data) if data.isdecimal() and int(data) <= LARGEST_BUTTON_ID else 0,
    )


def _from_membership(change: telegram.ChatMemberUpdated) -> Message | None:
    """Of the bot itself. Blocking it in a private chat reads as a removal."""
    if change.chat.type == telegram.Chat.CHANNEL:
        return None
    if not _is_in_chat(change.new_chat_member):
        event = Event.LEFT
    else:
        event = Event.PRESENT if _is_in_chat(change.old_chat_member) else Event.JOINED
    gallery = gallery_of(change.chat.id)
    return Message.of_event(event, gallery, f"{gallery}:", _is_group(change.chat))


def moved(old_chat: int, new_chat: int) -> Message:
    gallery = gallery_of(new_chat)
    return Message.of_event(Event.PRESENT, gallery, f"{gallery}:", True, gallery_of(old_chat))


def _is_in_chat(member: telegram.ChatMember) -> bool:
    if isinstance(member, telegram.ChatMemberRestricted):
        return member.is_member
    return member.status not in {member.LEFT, member.BANNED}


def _is_group(chat: telegram.Chat) -> bool:
    return chat.type != telegram.Chat.PRIVATE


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
