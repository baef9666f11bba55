"""Makes Discord's slash commands from the table of commands, and the forms that they open."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from bot.chat.commands import Command, Files, TypedCommand, Word
from bot.chat.messages import CONFIRMATIONS, Form
from bot.chat.wording.text import Text, _

Uploads = Sequence[discord.Attachment]
Submit = Callable[[discord.Interaction, TypedCommand, Uploads], Awaitable[None]]
# discord.py holds each open form in memory.
SECONDS_OPEN = 60 * 60
TITLE = "whichcat"
LONGEST_TEXT = 200
FIELD_LABELS = {Form.NAME: _("The cat's name")} | {
    form: _('For good? Then type "{phrase}"', phrase=phrase)
    for form, phrase in CONFIRMATIONS.items()
}
Complete = Callable[[discord.Interaction, str, bool], Awaitable[list[str]]]
"""Takes what is typed so far, and whether archived cats are meant."""
SlashCommand = app_commands.Command[Any, ..., None]
FILE_OPTIONS = 5


class UploadForm(discord.ui.Modal):
    """Like any form, it must be an interaction's first response."""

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
        await self._submit(interaction, self._typed, self._upload.values)


class TextForm(discord.ui.Modal):
    def __init__(self, form: Form, command: str | None, files: Uploads, submit: Submit) -> None:
        super().__init__(title=TITLE, timeout=SECONDS_OPEN)
        self._command = command
        self._files = files
        self._submit = submit
        self._field = discord.ui.TextInput["TextForm"](custom_id="text", max_length=LONGEST_TEXT)
        self.add_item(discord.ui.Label(text=FIELD_LABELS[form], component=self._field))

    async def on_submit(self, interaction: discord.Interaction) -> None:
        await self._submit(interaction, TypedCommand(self._command, self._field.value), self._files)


def slash_command(command: Command, submit: Submit, complete: Complete) -> SlashCommand:
    file_options = _file_options(command.files) if command.files else {}

    async def callback(interaction: discord.Interaction, **options: Any) -> None:
        words = [options[word.name] for word in command.words if options.get(word.name)]
        typed = TypedCommand(command.name, "\n".join(" ".join(word.split()) for word in words))
        files = [options[name] for name in file_options if options.get(name)]
        if command.files and not files:
            await interaction.response.send_modal(UploadForm(command.files, typed, submit))
        else:
            await submit(interaction, typed, files)

    # discord.py reads a command's options from its callback's signature.
    parameters = [_parameter(word.name, str, word.is_required) for word in command.words]
    parameters += [_parameter(name, discord.Attachment, False) for name in file_options]
    first = inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    callback.__signature__ = inspect.Signature([first, *parameters])  # type: ignore[attr-defined]
    descriptions = {word.name: word.description for word in command.words} | file_options
    app_commands.describe(**descriptions)(callback)
    for word in command.words:
        _offer_values(word, complete)(callback)
    return app_commands.Command(name=command.name, description=command.summary, callback=callback)


def _file_options(files: Files) -> dict[str, Text]:
    more = range(2, min(files.most, FILE_OPTIONS) + 1)
    another = _("Another zip") if files.name == "zip" else _("Another photo")
    return {files.name: files.description} | {f"{files.name}{number}": another for number in more}


def _parameter(name: str, kind: type, is_required: bool) -> inspect.Parameter:
    default = inspect.Parameter.empty if is_required else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def _offer_values(word: Word, complete: Complete) -> Callable[[Any], Any]:
    async def names(interaction: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return _choices(await complete(interaction, typed, word.completes == "archived"))

    if word.completes:
        return app_commands.autocomplete(**{word.name: names})
    return app_commands.choices(**{word.name: _choices(word.choices)})


def _choices(values: Iterable[str]) -> list[app_commands.Choice[str]]:
    return [app_commands.Choice(name=value, value=value) for value in values]


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    """Discord rations the creation of commands."""
    wanted = [command.to_dict(tree) for command in tree.get_commands()]
    with suppress(discord.HTTPException):
        # `fetch_commands` misreads `contexts` and `integration_types`: it drops their zeros.
        present = await tree.client.http.get_global_commands(tree.client.application_id)
        if sorted(map(_outline, present)) == sorted(map(_outline, wanted)):
            return
    await tree.sync()


def _outline(entry: Any) -> tuple[object, ...]:
    """Without the ids and defaults that Discord adds."""
    return (
        entry["name"],
        entry["type"],
        entry.get("description", ""),
        bool(entry.get("required")),
        bool(entry.get("autocomplete")),
        [(choice["name"], choice["value"]) for choice in entry.get("choices", [])],
        sorted(entry.get("contexts") or []),
        sorted(entry.get("integration_types") or []),
        [_outline(option) for option in entry.get("options", [])],
    )
