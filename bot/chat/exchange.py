"""One message being answered, with all that a handler needs to answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.chat.actions import Action, Question, Undo, form_for
from bot.chat.messages import (
    Attachment,
    Button,
    Channel,
    Document,
    Message,
    Reply,
    UploadRefusedError,
)
from bot.chat.wording.errors import NO_UPLOADS
from bot.chat.wording.text import Text, _, join, sentences
from core import limits
from core.app import App
from core.errors import FileTooLargeError
from core.images.files import PhotoSource
from core.permissions import Actor

Offer = tuple[Text, Action]
UNDO = _("Undo")


def undo_offer(change: int | None, label: Text = UNDO) -> list[Offer]:
    return [(label, Undo(change=change))] if change else []


@dataclass(frozen=True, slots=True)
class Exchange:
    app: App
    message: Message
    channel: Channel
    unfinished_change: int | None
    """What an earlier try at this message has committed, of a change that takes several commits."""

    @property
    def gallery(self) -> str:
        return self.message.gallery

    @property
    def photos(self) -> list[PhotoSource]:
        return [partial(self._download, attachment) for attachment in self.message.photos]

    async def actor(self) -> Actor:
        """With the role that the sender has at this moment."""
        is_admin = not self.message.is_group or await self.channel.is_from_admin()
        return Actor(self.message.sender, is_admin)

    async def contributor(self) -> Actor:
        """The actor, who must be allowed to add to this gallery."""
        actor = await self.actor()
        actor.require_contributor(await self.app.galleries.settings(self.gallery))
        return actor

    async def reply(
        self, text: Text, picture: bytes | None = None, offers: Sequence[Offer] = ()
    ) -> None:
        await self.send(text, picture, await self.buttons(offers))

    async def send(self, text: Text, picture: bytes | None, buttons: tuple[Button, ...]) -> None:
        language = self.message.language
        try:
            await self.channel.send(Reply(text.to(language), picture, buttons))
        except UploadRefusedError:
            await self.channel.send(
                Reply(join("\n\n", [text, NO_UPLOADS]).to(language), None, buttons)
            )

    async def say_meanwhile(self, text: Text) -> None:
        """Does not wait for the platform, so a file may still be in memory."""
        await self.channel.send(Reply(text.to(self.message.language), is_interim=True))

    async def send_file(self, text: Text, document: Document) -> None:
        await self.channel.send(Reply(text.to(self.message.language), document=document))

    async def ask_for_photos(self, text: Text) -> None:
        """The sender's next photos will go to this message's command."""
        await self._ask(text, wants_text=False)

    async def ask_for_text(self, text: Text) -> None:
        """The sender's next words will go to this message's command or button."""
        await self._ask(text, wants_text=True)

    async def buttons(self, offers: Sequence[Offer]) -> tuple[Button, ...]:
        if not offers:
            return ()
        actions = [action.model_dump() for _, action in offers]
        ids = await self.app.conversations.add_buttons(self.gallery, actions)
        return tuple(
            Button(button, label.to(self.message.language), form_for(action))
            for button, (label, action) in zip(ids, offers, strict=True)
        )

    async def _ask(self, text: Text, *, wants_text: bool) -> None:
        message = self.message
        if message.is_group:
            text = sentences(text, self.channel.platform.how_to_answer)
        prompt = await self.channel.send(Reply(text.to(message.language), expects_answer=True))
        question = Question(
            command=message.command,
            argument=message.argument,
            button=None if message.command else message.button,
            wants_text=wants_text,
        )
        await self.app.conversations.ask(
            self.gallery, message.place, message.sender, prompt, question.model_dump()
        )

    async def _download(self, attachment: Attachment) -> bytes:
        if attachment.size > limits.PHOTO_BYTES:
            raise FileTooLargeError(limits.PHOTO_BYTES)
        return await self.channel.download(attachment)
