"""What adapters and the conversation hand each other."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, Self

from pydantic import BaseModel, ConfigDict

from bot.chat.platforms import Platform
from bot.chat.wording.text import ENGLISH, _


class Event(StrEnum):
    """What has happened between the bot and a chat."""

    JOINED = "joined"
    PRESENT = "present"
    LEFT = "left"


class Form(StrEnum):
    """What a button needs typed. An adapter that has forms can get it along with the press."""

    NAME = "name"
    ERASE_EVERYTHING = "everything"
    ERASE_OWN = "own"


CONFIRMATIONS = {
    Form.ERASE_EVERYTHING: _("delete everything"),
    Form.ERASE_OWN: _("delete my photos"),
}


class UploadRefusedError(Exception):
    """The bot may not send pictures or files to this place."""


class ChannelClosedError(Exception):
    """The bot can say nothing until the host has acted, so the message must be kept."""


@dataclass
class TryAgainError(Exception):
    """A download failed for a passing reason."""

    seconds: float = 0
    """How long the platform asks the bot to wait. Then the try does not count."""


class TooLateError(Exception):
    """The platform takes no answer to this message any more, so its change must not be made."""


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
    language: str = ENGLISH
    """Of the replies to it."""
    is_group: bool = False
    is_for_bot: bool = True
    """False for what the bot only overhears in a group."""
    command: str | None = None
    argument: str = ""
    text: str = ""
    """Words to the bot that are no command, and may answer a question."""
    replies_to: int | None = None
    photos: tuple[Attachment, ...] = ()
    album: str | None = None
    button: int | None = None
    event: Event | None = None
    moved_from: str | None = None
    """The key that this chat's gallery had until now."""
    route: str = ""
    """What else its adapter needs to answer it, even from another process."""

    @classmethod
    def of_event(
        cls, event: Event, gallery: str, place: str, is_group: bool, moved_from: str | None = None
    ) -> Self:
        return cls(
            id=0,
            gallery=gallery,
            place=place,
            sender=gallery,
            is_group=is_group,
            is_for_bot=False,
            event=event,
            moved_from=moved_from,
        )

    def with_command(self, command: str | None, argument: str, button: int | None = None) -> Self:
        return self.model_copy(
            update={"command": command, "argument": argument, "button": button, "is_for_bot": True}
        )


@dataclass(frozen=True, slots=True)
class Button:
    id: int
    label: str
    form: Form | None = None


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """Plain text with users' names in it: an adapter must keep its platform from reading markup."""
    picture: bytes | None = None
    buttons: tuple[Button, ...] = ()
    expects_answer: bool = False
    document: Document | None = None
    is_interim: bool = False
    """The work goes on while it is sent, since a file is still in memory."""


class Channel(Protocol):
    """An adapter's side of one exchange."""

    platform: Platform

    async def download(self, attachment: Attachment) -> bytes:
        """One try. Raises a `TryAgainError`, or a `PhotoError` if the file can't be had."""

    async def send(self, reply: Reply) -> int | None:
        """Gives the id that a reply to it will carry. May raise an `UploadRefusedError`."""

    async def is_from_admin(self) -> bool:
        """Of this group. False if the platform does not say."""

    async def sees_every_photo(self) -> bool:
        """Whether this group's photos reach the bot when they are not addressed to it."""
