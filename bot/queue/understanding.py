"""Reads a message in its context: its album, a chat that has moved, or an open question."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from bot.chat.actions import Question
from bot.chat.messages import Event, Message
from core.storage import chats, conversations, inbox
from core.storage.conversations import Asked
from core.storage.inbox import Stored

QUIET_SECONDS = 1.0
# A photo sent much later is a new question, and registering it could teach a wrong name.
SECONDS_A_QUESTION_WAITS = 5 * 60


def seconds_until_whole(parts: Sequence[Stored], listening_since: float, now: float) -> float:
    """Nothing marks an album's last part. After a restart, the platform may still hold some."""
    last_arrival = max(listening_since, *(part.created_at for part in parts))
    return min(max(0, last_arrival + QUIET_SECONDS - now), QUIET_SECONDS)


async def join_album(connection: AsyncConnection, album: str, stored: Sequence[Stored]) -> Message:
    """The first part's row stands for them all. Stragglers get the command that their album had."""
    await inbox.remove(connection, [part.id for part in stored[1:]])
    parts = sorted((Message.model_validate(part.message) for part in stored), key=lambda m: m.id)
    # Any part can carry the caption.
    lead = max(parts, key=lambda part: (bool(part.command), bool(part.text), part.is_for_bot))
    whole = lead.model_copy(
        update={"photos": tuple(photo for part in parts for photo in part.photos)}
    )
    if not whole.command and (earlier := await inbox.album_command(connection, album)):
        return whole.with_command(*earlier)
    return whole


async def understand(connection: AsyncConnection, message: Message, arrived_at: float) -> Message:
    """Notes what has become of the chat, and gives an answer its question."""
    if message.event is Event.LEFT:
        await chats.mark_left(connection, message.gallery)
        return message
    if message.moved_from:
        await chats.move_gallery(connection, message.moved_from, message.gallery)
    # Any sign of life counts: the bot may have been added again while it was down.
    gallery = await chats.mark_present(connection, message.gallery)
    message = message.model_copy(update={"gallery": gallery})
    return await _as_answer(connection, message, arrived_at)


async def _as_answer(connection: AsyncConnection, message: Message, arrived_at: float) -> Message:
    """Gives an answer its question's command or button. Anything else is given back as it is."""
    asked = Asked(message.gallery, message.place, message.sender)
    if message.command or message.button is not None:
        await conversations.move_on(connection, asked)
        return message
    question, prompt = await _question(connection, asked, message.replies_to, arrived_at)
    answer = message
    if question and question.wants_text and _gives_text(message, question, prompt):
        await conversations.close_question(connection, asked, prompt)
        argument = f"{question.argument}\n{message.text}".strip()
        answer = message.with_command(question.command, argument, question.button)
    elif question and not question.wants_text and message.photos:
        answer = message.with_command(question.command, question.argument, question.button)
    if question and (message.photos or answer is not message):
        await conversations.move_on(connection, asked)
    return answer


async def _question(
    connection: AsyncConnection, asked: Asked, prompt: int | None, arrived_at: float
) -> tuple[Question | None, int | None]:
    """The one whose prompt the message replies to, with that prompt, or else the latest."""
    if prompt and (stored := await conversations.question_at(connection, asked, prompt)):
        return Question.model_validate(stored), prompt
    since = arrived_at - SECONDS_A_QUESTION_WAITS
    stored = await conversations.latest_question(connection, asked, since)
    return Question.model_validate(stored) if stored else None, None


def _gives_text(message: Message, question: Question, prompt: int | None) -> bool:
    """A group's chatter must not become a cat's name, nor a new photo's caption an old one's."""
    is_meant = bool(prompt or message.is_for_bot)
    return bool(message.text) and is_meant and not (message.photos and question.button)
