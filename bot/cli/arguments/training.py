"""The arguments of `whichcat train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.arguments.shared import Folder, Json
from core.retraining.options import DetectorJob, EmbedderJob, Job, LossName, Method, ScoutJob

train = typer.Typer(help="Train a model on your own photos.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or that of a run to resume.")]
Base = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A model folder to start from. Default: the shipped one."),
]
Steps = Annotated[int | None, typer.Option(min=1, help="Batches to train on. Default: by method.")]
Seed = Annotated[int, typer.Option(min=0)]
Full = Annotated[
    bool, typer.Option("--full", help="Start from the public backbone, which is downloaded.")
]


class Preset(StrEnum):
    PUBLISHED = "published"


@train.command()
def embedder(
    folder: Folder,
    out: Out,
    full: Full = False,
    preset: Annotated[
        Preset | None, typer.Option(help="The ResNet50 method of Cat Face Verification.")
    ] = None,
    loss: Annotated[
        LossName | None, typer.Option(help="Default: supcon, or triplet for the preset.")
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(min=0, help="The weight of the triplet loss's regulariser. Default: 0.3."),
    ] = None,
    background: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Photos of many other cats, for --full."),
    ] = None,
    validation: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="Cats that set the thresholds. Default: a quarter of FOLDER's.",
        ),
    ] = None,
    base: Base = None,
    steps: Steps = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Adapt the naming model to a folder that has a subfolder for each animal."""
    from bot.cli.commands.training import run_training

    if full and preset:
        raise typer.BadParameter("choose either --full or --preset")
    job = EmbedderJob(
        folder=folder,
        out=out,
        base=base,
        steps=steps,
        seed=seed,
        method=Method.PUBLISHED if preset else Method.FULL if full else Method.ADAPT,
        loss=loss,
        alpha=alpha,
        validation=validation,
        background=background,
    )
    run_training(job, as_json)


@train.command()
def detector(
    folder: Folder,
    out: Out,
    full: Full = False,
    base: Base = None,
    steps: Steps = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train the head detector further, on a folder in the YOLO layout."""
    from bot.cli.commands.training import run_training

    run_training(
        DetectorJob(folder=folder, out=out, base=base, steps=steps, seed=seed, is_full=full),
        as_json,
    )


@train.command()
def scout(
    folder: Folder,
    out: Out,
    base: Base = None,
    steps: Steps = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train the detector's quick first look from scratch, on a large folder in the YOLO layout."""
    from bot.cli.commands.training import run_training

    run_training(ScoutJob(folder=folder, out=out, base=base, steps=steps, seed=seed), as_json)


@train.command()
def lookalike(
    folder: Folder,
    out: Out,
    base: Base = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Batches. Default: 1500.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train a look-alike function with the contrastive loss.

    Each subfolder holds photos that should match: of one person, of one pet or breed, or of a
    person and the pets that resemble them.
    """
    from bot.cli.commands.training import run_lookalike_training

    job = Job(folder=folder, out=out, base=base, steps=steps, seed=seed)
    run_lookalike_training(job, as_json)
