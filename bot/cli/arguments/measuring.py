"""The arguments of the commands that need a model but no gallery."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments.shared import Folder, Json

app = typer.Typer()


@app.command()
def verify(
    photos: Annotated[tuple[str, str], typer.Argument(metavar="PHOTO PHOTO")], as_json: Json = False
) -> None:
    """Say whether two photos show the same cat."""
    from bot.cli import running
    from bot.cli.commands import naming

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
    from bot.cli import running
    from bot.cli.commands import evaluation
    from core.evaluation.household import Plan

    with running.reporting(as_json) as report:
        evaluation.evaluate(report, folder, Plan(cats, photos, draws, seed), page)
