"""Makes Discord's slash commands from the table of commands."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from bot.chat.commands import Command, Files, TypedCommand, Word
from bot.chat.wording.text import Text, _
from bot.discord.forms import Submit, UploadForm

Complete = Callable[[discord.Interaction, str, bool], Awaitable[list[str]]]
"""Takes what is typed so far, and whether archived cats are meant."""
SlashCommand = app_commands.Command[Any, ..., None]
FILE_OPTIONS = 5


def slash_command(command: Command, submit: Submit, complete: Complete) -> SlashCommand:
    file_options = _file_options(command.files) if command.files else {}

    async def callback(interaction: discord.Interaction, **options: Any) -> None:
        words = [options[word.name] for word in command.words if options.get(word.name)]
        typed = TypedCommand(command.name, "\n".join(" ".join(word.split()) for word in words))
        files = [options[name] for name in file_options if options.get(name)]
        if command.files and not files:
            await interaction.response.send_modal(UploadForm(command.files, typed, submit))
        else:
            await submit(interaction, typed, files, None)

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
    return app_commands.choices(**{word.name: _choices(list(word.choices))})


def _choices(values: list[str]) -> list[app_commands.Choice[str]]:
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
