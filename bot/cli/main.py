"""The entry point, with the arguments of every command that is not in a group."""

import atexit
import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.chat.platforms import LOCAL
from bot.cli.arguments.catalogues import catalog
from bot.cli.arguments.shared import All, Folder, Force, Gallery, Json, Photos, means_all
from bot.cli.arguments.training import train

OBJECTS_BETWEEN_COLLECTIONS = 20_000

# Typer's own tracebacks can show local variables, tokens among them.
app = typer.Typer(
    help="Tells your cats apart, in Telegram, Discord, a local page or right here.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(catalog, name="catalog")
app.add_typer(train, name="train")


@app.callback()
def _spare_garbage_collections() -> None:
    # The libraries' objects live to the end, and searching them for garbage slows start and exit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@app.command()
def serve(
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help="The local page's port, or that of health and metrics. Default: PORT, or 8228.",
        ),
    ] = None,
) -> None:
    """Run the bot, or a local chat page if no token is set."""
    from bot.cli.commands.running import run_server

    run_server(port)


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check the settings, model, database, disk and tokens. Changes nothing."""
    import asyncio

    from bot.cli.commands import doctor, running

    with running.reporting(as_json) as report:
        asyncio.run(doctor.examine(report))


@app.command()
def register(
    name: str, photos: Photos, gallery: Gallery = LOCAL, force: Force = False, as_json: Json = False
) -> None:
    """Add photos to a cat, new or known."""
    from bot.cli.commands import galleries, running

    running.run(galleries.register, as_json, gallery, name, photos, force)


@app.command("import")
def import_cats(
    source: Annotated[Path, typer.Argument(metavar="FOLDER|ZIP", exists=True, show_default=False)],
    gallery: Gallery = LOCAL,
    force: Force = False,
    everything: All = False,
    as_json: Json = False,
) -> None:
    """Register a cat for each folder or name like Luna_1.jpg, or restore an export."""
    from bot.cli.commands import galleries, running

    if means_all(everything, gallery):
        running.run(galleries.restore, as_json, source)
    else:
        running.run(galleries.import_cats, as_json, gallery, source, force)


@app.command()
def export(
    target: Annotated[Path, typer.Argument(metavar="ZIP", dir_okay=False, show_default=False)],
    gallery: Gallery = LOCAL,
    everything: All = False,
    as_json: Json = False,
) -> None:
    """Save a gallery, or everything, as a zip that import restores."""
    from bot.cli.commands import galleries, running

    if means_all(everything, gallery):
        running.run(galleries.back_up, as_json, target)
    else:
        running.run(galleries.export, as_json, gallery, target)


@app.command()
def who(photos: Photos, gallery: Gallery = LOCAL, as_json: Json = False) -> None:
    """Say which cats are in each photo."""
    from bot.cli.commands import naming, running

    running.run(naming.who, as_json, gallery, photos)


@app.command()
def cats(gallery: Gallery = LOCAL, as_json: Json = False) -> None:
    """List a gallery's cats."""
    from bot.cli.commands import galleries, running

    running.run(galleries.cats, as_json, gallery)


@app.command()
def lookalike(
    photos: Photos,
    top: Annotated[int, typer.Option(min=1, help="How many pets to list.")] = 5,
    only: Annotated[Literal["cats", "dogs"] | None, typer.Option(help="List one kind.")] = None,
    gallery: Gallery = LOCAL,
    as_json: Json = False,
) -> None:
    """List the pets that look most like each photo's main face."""
    from bot.cli.commands import naming, running

    running.run(naming.lookalike, as_json, gallery, photos, top, only or "")


@app.command()
def verify(
    photos: Annotated[tuple[str, str], typer.Argument(metavar="PHOTO PHOTO")], as_json: Json = False
) -> None:
    """Say whether two photos show the same cat."""
    from bot.cli.commands import naming, running

    with running.reporting(as_json) as report:
        naming.verify_pair(report, photos)


@app.command("eval")
def evaluate(
    folder: Folder,
    cats: Annotated[int, typer.Option(min=1, help="Cats registered in each draw.")] = 10,
    photos: Annotated[int, typer.Option(min=1, help="Photos registered of each.")] = 3,
    draws: Annotated[int, typer.Option(min=1, help="Households drawn.")] = 200,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    page: Annotated[
        Path | None,
        typer.Option("--report", dir_okay=False, help="Write a page of charts and mistakes."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure the model on a folder that has a subfolder for each cat."""
    from bot.cli.commands import evaluation, running
    from core.evaluation.household import Plan

    with running.reporting(as_json) as report:
        evaluation.evaluate(report, folder, Plan(cats, photos, draws, seed), page)
