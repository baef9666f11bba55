"""What differs between front ends: their words, and the size of a file or a message."""

from dataclasses import dataclass

from bot.chat.wording.text import BLANK, Text, _
from core import limits

# The gallery, place and sender of the local page, and the command line's default gallery.
LOCAL = "local"


@dataclass(frozen=True, slots=True)
class Platform:
    file_bytes: int
    """The largest file that the bot can send and a person can send back."""
    how_to_answer: Text = BLANK
    """How someone in a group gets the answer to a question through to the bot."""
    when_blind: Text = BLANK
    """For a group whose plain photos don't reach the bot."""


TELEGRAM = Platform(
    file_bytes=20_000_000,
    how_to_answer=_("Send it as a reply to this message."),
    when_blind=_(
        "I can't see plain photos in this group. Reply to a photo with /who and I'll name its "
        "cat. To let me see them all, make me an admin here. Or whoever runs me can turn off "
        "privacy mode in BotFather and add me again."
    ),
)
DISCORD = Platform(
    file_bytes=10_000_000,
    how_to_answer=_("Mention me in your message."),
    when_blind=_(
        "I can't see plain photos in this server. Use /who, mention me with a photo, or choose "
        "Apps > Which cat? on any message. To let me see them all, whoever runs me can set "
        "DISCORD_READ_PHOTOS."
    ),
)
PAGE = Platform(file_bytes=limits.PHOTO_BYTES)


def split_text(text: str, limit: int) -> list[str]:
    """Breaks between lines. No line of the bot's comes near a platform's limit."""
    parts: list[str] = []
    for line in text.split("\n"):
        if parts and utf16_length(joined := f"{parts[-1]}\n{line}") <= limit:
            parts[-1] = joined
        else:
            parts.append(line)
    return [part for part in parts if part.strip()]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
