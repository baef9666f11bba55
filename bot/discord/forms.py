"""The forms in which people upload files and type. Each must be an interaction's first response."""

from collections.abc import Awaitable, Callable, Sequence

import discord

from bot.chat.commands import Files, TypedCommand
from bot.chat.messages import CONFIRMATIONS, Form
from bot.chat.wording.text import _

Submit = Callable[
    [discord.Interaction, TypedCommand, Sequence[discord.Attachment], int | None], Awaitable[None]
]
"""The last argument is the button that was pressed."""

# discord.py holds each open form in memory.
SECONDS_OPEN = 60 * 60
TITLE = "whichcat"
LONGEST_TEXT = 200
FIELD_LABELS = {Form.NAME: _("The cat's name")} | {
    form: _('For good? Then type "{phrase}"', phrase=phrase)
    for form, phrase in CONFIRMATIONS.items()
}


class UploadForm(discord.ui.Modal):
    def __init__(self, files: Files, typed: TypedCommand, submit: Submit) -> None:
        super().__init__(title=f"/{typed.command}", timeout=SECONDS_OPEN)
        self._typed = typed
        self._submit = submit
        self._upload = discord.ui.FileUpload["UploadForm"](
            custom_id="files", min_values=files.least, max_values=files.most
        )
        label = _("Zips") if files.name == "zip" else _("Photos") if files.most > 1 else _("Photo")
        self.add_item(
            discord.ui.Label(text=label, description=files.description, component=self._upload)
        )

    async def on_submit(self, interaction: discord.Interaction) -> None:
        await self._submit(interaction, self._typed, self._upload.values, None)


class TextForm(discord.ui.Modal):
    def __init__(
        self, form: Form, submit: Callable[[discord.Interaction, str], Awaitable[None]]
    ) -> None:
        super().__init__(title=TITLE, timeout=SECONDS_OPEN)
        self._submit = submit
        self._field = discord.ui.TextInput["TextForm"](custom_id="text", max_length=LONGEST_TEXT)
        self.add_item(discord.ui.Label(text=FIELD_LABELS[form], component=self._field))

    async def on_submit(self, interaction: discord.Interaction) -> None:
        await self._submit(interaction, self._field.value)
