"""The arguments of `whichcat catalog`."""

from typing import Annotated

import typer

from bot.cli.arguments.shared import Folder, Json

catalog = typer.Typer(help="Manage the pets that look-alikes come from.", no_args_is_help=True)
fetch = typer.Typer(help="Download a catalogue, or bring it up to date.", no_args_is_help=True)
catalog.add_typer(fetch, name="fetch")

Limit = Annotated[int | None, typer.Option(min=1, metavar="N", help="At most this many pets.")]


@catalog.command("add")
def add_catalogue(folder: Folder, as_json: Json = False) -> None:
    """Add a folder of pets' photos, or bring it up to date.

    An optional pets.csv in it has the columns file, name, breed, shelter and link.
    """
    from bot.cli.commands import catalogues, running

    running.run(catalogues.add, as_json, folder)


@fetch.command()
def oxford(limit: Limit = None, as_json: Json = False) -> None:
    """37 breeds from the Oxford-IIIT Pet photos: a 791 MB download, which resumes."""
    from bot.cli.commands import catalogues, running

    running.run(catalogues.fetch_oxford, as_json, limit)


@fetch.command()
def rescuegroups(
    near: Annotated[str, typer.Option(metavar="POSTCODE", help="Where to search from.")],
    miles: Annotated[int, typer.Option(min=1, help="How far to search.")] = 50,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Pets for adoption nearby. It needs RESCUEGROUPS_KEY, and `serve` refreshes it daily."""
    from bot.cli.commands import catalogues, running

    if not near.strip():
        raise typer.BadParameter("it needs a postcode", param_hint="--near")
    running.run(catalogues.fetch_rescuegroups, as_json, near.strip(), miles, limit)


@catalog.command("list")
def list_catalogues(as_json: Json = False) -> None:
    """List the catalogues."""
    from bot.cli.commands import catalogues, running

    running.run(catalogues.show, as_json)


@catalog.command("remove")
def remove_catalogue(
    name: Annotated[str, typer.Argument(help="oxford, rescuegroups or a folder.")],
    as_json: Json = False,
) -> None:
    """Remove a catalogue's pets. A folder's own files stay."""
    from bot.cli.commands import catalogues, running

    running.run(catalogues.remove, as_json, name)
