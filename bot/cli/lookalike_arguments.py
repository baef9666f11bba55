"""The arguments of the commands about look-alikes."""

from typing import Annotated

import typer

from bot.cli.arguments import LOCAL, Folder, Gallery, Json, Photos

app = typer.Typer()
catalog = typer.Typer(help="Manage the pets that look-alikes come from.", no_args_is_help=True)
app.add_typer(catalog, name="catalog")


@app.command()
def lookalike(
    photos: Photos,
    top: Annotated[int, typer.Option(min=1, help="How many pets to list.")] = 5,
    gallery: Gallery = LOCAL,
    as_json: Json = False,
) -> None:
    """List the pets that look most like each photo's main face."""
    from bot.cli import lookalikes, running

    running.run(lookalikes.lookalike, as_json, gallery, photos, top)


@catalog.command("add")
def add_catalogue(folder: Folder, as_json: Json = False) -> None:
    """Add a folder of pets' photos, or bring it up to date."""
    from bot.cli import catalogues, running

    running.run(catalogues.add, as_json, folder)
