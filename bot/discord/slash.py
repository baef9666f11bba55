"""Makes Discord's slash commands from the table of commands."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from bot.chat.commands import Command, Typed

Submit = Callable[[discord.Interaction, Typed, Sequence[discord.Attachment]], Awaitable[None]]
SlashCommand = app_commands.Command[Any, ..., None]
File = discord.Attachment


def slash_command(command: Command, submit: Submit) -> SlashCommand:
    # discord.py reads a command's options from its callback's signature.
    async def bare(interaction: discord.Interaction) -> None:
        await submit(interaction, Typed(command.name), ())

    @app_commands.describe(photo="A photo that shows the face")
    async def with_photo(interaction: discord.Interaction, photo: File) -> None:
        await submit(interaction, Typed(command.name), [photo])

    @app_commands.describe(photo="The first photo", photo2="The second photo")
    async def with_pair(interaction: discord.Interaction, photo: File, photo2: File) -> None:
        await submit(interaction, Typed(command.name), [photo, photo2])

    @app_commands.describe(
        name="The cat's name",
        photo="A photo that shows its face",
        **{f"photo{number}": "Another photo; three or more work best" for number in range(2, 6)},
    )
    async def with_name_and_photos(
        interaction: discord.Interaction,
        name: str,
        photo: File,
        photo2: File | None = None,
        photo3: File | None = None,
        photo4: File | None = None,
        photo5: File | None = None,
    ) -> None:
        files = [file for file in (photo, photo2, photo3, photo4, photo5) if file]
        await submit(interaction, Typed(command.name, name), files)

    callback: Any = (
        with_name_and_photos
        if command.takes_name
        else (bare, with_photo, with_pair)[command.photos]
    )
    return app_commands.Command(name=command.name, description=command.summary, callback=callback)


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    """Discord rations the creation of commands."""
    wanted = [command.to_dict(tree) for command in tree.get_commands()]
    with suppress(discord.HTTPException):
        present = [command.to_dict() for command in await tree.fetch_commands()]
        if sorted(map(_outline, present)) == sorted(map(_outline, wanted)):
            return
    await tree.sync()


def _outline(entry: Any) -> tuple[object, ...]:
    """Without the ids and defaults that Discord adds."""
    return (
        entry["name"],
        entry["type"],
        entry.get("description", ""),
        entry.get("required", False),
        [_outline(option) for option in entry.get("options", [])],
    )
