"""From subfolders of photos that should match to a model folder with a new look-alike function."""

import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from core.errors import SetupError
from core.evaluation.lookalikes import TOP, closest_in_group, steadiness
from core.images.files import photos_in
from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.animals import VALIDATION_SHARE, main_heads
from core.retraining.options import Job
from core.retraining.output import claim_output
from models.heads import Species
from models.lookalike import BACKBONE, LOOKALIKE, LookalikeModel, Readout
from models.manifest import SHIPPED, ModelFolder
from models.runtime import Floats

STEPS = 1500
FEWEST_HELD_OUT = 2
FEWEST_GROUPS = 2 * FEWEST_HELD_OUT

Figures = dict[str, float]


@dataclass(frozen=True, slots=True)
class GroupedHead:
    group: Path
    species: Species
    features: Floats


def retrain_lookalike(job: Job, watcher: Watcher) -> tuple[str, Figures, Figures]:
    """Gives what was measured on, the new function's figures, and the shipped one's."""
    base, shipped = ModelFolder.open(job.base or SHIPPED), LookalikeModel.beside(SHIPPED)
    photos = [photo for photo in photos_in(job.folder) if photo.parent != job.folder]
    _groups_that_match([photo.parent for photo in photos])
    with claim_output(job, photos) as checkpoint:
        tracked = watcher.track(photos, "Reading heads")
        heads = [
            GroupedHead(photo.parent, species, shipped.features(portrait, species))
            for photo, species, portrait in main_heads(Vision(base), tracked, [*Species], watcher)
        ]
        groups = _groups_that_match([head.group for head in heads])
        held = max(FEWEST_HELD_OUT, round(VALIDATION_SHARE * len(groups)))
        held_out = {
            groups[i] for i in np.random.default_rng(job.seed).permutation(len(groups))[:held]
        }
        training = [head for head in heads if head.group not in held_out]

        # Importing torch takes seconds, so bad input is refused before it.
        from models.training.lookalike import train_rows
        from models.training.loop import Run

        rows = train_rows(
            np.stack([head.features for head in training]),
            np.unique([str(head.group) for head in training], return_inverse=True)[1],
            Run(job.steps or STEPS, job.seed, checkpoint, watcher.track),
        )
        folder = job.out / LOOKALIKE
        folder.mkdir(exist_ok=True)
        shutil.copyfile(shipped.folder / BACKBONE, folder / BACKBONE)
        Readout(shipped.readout.hair_probe, rows, rows, traits=0).save(folder)
        for name in base.files:
            shutil.copyfile(base.path / name, job.out / name)
        ModelFolder(job.out, base.manifest).save()

    new, old = (
        _figures(each.readout, heads, held_out) for each in (LookalikeModel(folder), shipped)
    )
    return f"{held} held-out subfolders", new, old


def _groups_that_match(groups: Sequence[Path]) -> list[Path]:
    found = [group for group, photos in Counter(groups).items() if photos > 1]
    if len(found) < FEWEST_GROUPS:
        raise SetupError(
            f"Training needs {FEWEST_GROUPS} subfolders with 2 or more usable photos each, and "
            f"found {len(found)}. Put photos that should match in one subfolder."
        )
    return found


def _figures(readout: Readout, heads: Sequence[GroupedHead], held_out: set[Path]) -> Figures:
    vectors = np.stack([readout.vector(head.features, head.species) for head in heads])
    groups = np.array([str(head.group) for head in heads])
    is_new = np.array([head.group in held_out for head in heads])
    is_pet = np.array([head.species is not Species.HUMAN for head in heads])
    figures = {"closest_in_group": closest_in_group(vectors[is_new], groups[is_new])}
    people = is_new & ~is_pet
    if 1 < len(set(groups[people])) < people.sum() and is_pet.sum() > TOP:
        figures |= asdict(steadiness(vectors[people], groups[people], vectors[is_pet]))
    return figures
