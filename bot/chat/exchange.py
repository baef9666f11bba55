"""One message being answered, with all that a handler needs to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from bot.chat.lookalike_actions import LookalikeAction
from bot.chat.messages import Attachment, Button, Channel, Message, Reply
from core import limits
from core.app import App
from core.errors import FileTooLargeError
from core.files import PhotoSource
from core.storage import conversations


class GiveHead(BaseModel):
    kind: Literal["give"] = "give"
    head: int
    name: str


class ListCats(BaseModel):
    kind: Literal["cats"] = "cats"
    page: int


Action = LookalikeAction | GiveHead | ListCats
"""What a button does. Actions wait in the database, so their fields are a storage format."""

STORED_ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="kind")])
Offer = tuple[str, Action]


@dataclass(frozen=True, slots=True)
class Exchange:
    app: App
    message: Message
    channel: Channel

    @property
    def photos(self) -> list[PhotoSource]:
        return [partial(self._download, attachment) for attachment in self.message.photos]

    async def reply(
        self, text: str, picture: bytes | None = None, offers: Sequence[Offer] = ()
    ) -> None:
        buttons: tuple[Button, ...] = ()
        if offers:
            actions = [action.model_dump() for _, action in offers]
            async with self.app.database.writing() as connection:
                ids = await conversations.add_buttons(connection, self.message.gallery, actions)
            buttons = tuple(map(Button, ids, (label for label, _ in offers)))
        await self.channel.send(Reply(text, picture, buttons))

    async def ask_for_photos(self, text: str) -> None:
        """The sender's next photos will go to this message's command."""
        message = self.message
        async with self.app.database.writing() as connection:
            await conversations.ask(
                connection, message.place, message.sender, message.command or "", message.argument
            )
        await self.channel.send(Reply(text, expects_answer=True))

    async def pressed(self, button: int) -> Action:
        async with self.app.database.reading() as connection:
            stored = await conversations.button_action(connection, self.message.gallery, button)
        return STORED_ACTION.validate_python(stored)

    async def _download(self, attachment: Attachment) -> bytes:
        if attachment.size > limits.PHOTO_BYTES:
            raise FileTooLargeError(limits.PHOTO_BYTES)
        return await self.channel.download(attachment)
