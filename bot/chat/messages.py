"""What adapters and the conversation hand each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

from pydantic import BaseModel, ConfigDict


class Attachment(BaseModel):
    model_config = ConfigDict(frozen=True)

    reference: str
    """Means something only to the adapter that made it."""
    size: int = 0


class Message(BaseModel):
    """Plain data, so that it can wait in the database."""

    model_config = ConfigDict(frozen=True)

    id: int
    gallery: str
    place: str
    """Where replies go. One gallery serves all of a server's channels, or a forum's topics."""
    sender: str
    is_for_bot: bool = True
    """False for what the bot only overhears in a group."""
    command: str | None = None
    argument: str = ""
    photos: tuple[Attachment, ...] = ()
    album: str | None = None
    button: int | None = None

    def with_command(self, command: str, argument: str) -> Self:
        return self.model_copy(
            update={"command": command, "argument": argument, "is_for_bot": True}
        )


@dataclass(frozen=True, slots=True)
class Button:
    id: int
    label: str


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """Plain text with users' names in it: an adapter must keep its platform from reading markup."""
    picture: bytes | None = None
    buttons: tuple[Button, ...] = ()
    expects_answer: bool = False


class Channel(Protocol):
    """An adapter's side of one exchange."""

    async def download(self, attachment: Attachment) -> bytes:
        """Raises a `PhotoError` if the file can't be had."""

    async def send(self, reply: Reply) -> None: ...


def split_text(text: str, limit: int, length: Callable[[str], int] = len) -> list[str]:
    """Breaks between lines. No line of the bot's comes near a platform's limit."""
    parts: list[str] = []
    for line in text.split("\n"):
        if parts and length(joined := f"{parts[-1]}\n{line}") <= limit:
            parts[-1] = joined
        else:
            parts.append(line)
    return [part for part in parts if part.strip()]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
