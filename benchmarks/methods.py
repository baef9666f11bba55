"""Prints the figures in docs/training.md: python -m benchmarks.methods DATA WORK

It trains the published method four times and adapts the shipped model once. Finished models in
WORK are used again.
"""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from benchmarks.photo_sets import show, unseen_cats
from core.evaluation.household import Plan, household_test
from core.evaluation.pairs import Pairs, PairScores
from core.evaluation.samples import embed_photos
from core.images.files import photos_by_animal
from core.progress import unwatched
from core.recognition.anchors import ANCHORS, choose_anchors
from core.recognition.vision import Vision
from core.recognition.vote import Roster
from models.manifest import SHIPPED, ModelFolder
from recipes.weights import lay_out, link, train_once

Photos = dict[str, list[Path]]

VARIANTS = {
    "alpha-0": ("--alpha", "0"),
    "alpha-0.3": ("--alpha", "0.3"),
    "alpha-0.5": ("--alpha", "0.5"),
    "contrastive": ("--loss", "contrastive"),
}
FEWEST_TO_SHARE = 8


def as_folder(folder: Path, photos: Photos) -> Path:
    for cat, paths in photos.items():
        for path in paths:
            link(folder / cat / path.name, path)
    return folder


def measure(label: str, model: Path, photos: Photos) -> None:
    vision = Vision(ModelFolder.open(model))
    samples, _ = embed_photos(vision, photos, unwatched)
    scores = asdict(household_test(samples, vision.metric, vision.rules, Plan()))
    show(label, asdict(PairScores.of(Pairs.of(samples, vision.rules), vision.rules)) | scores)


def published(data: Path, work: Path) -> None:
    """Cats with many photos keep half of them out of training, for the published kind of test."""
    cats = {
        cat: paths for cat, paths in photos_by_animal(work / "animals").items() if "-cats-" in cat
    }
    held_out = {cat: paths[1::2] for cat, paths in cats.items() if len(paths) >= FEWEST_TO_SHARE}
    training = as_folder(
        work / "cats",
        {cat: paths[::2] if cat in held_out else paths for cat, paths in cats.items()},
    )
    unseen = unseen_cats(data)
    # The preset's thresholds are fixed, so it has no use for more validation cats.
    validation = photos_by_animal(work / "validation")
    few = as_folder(work / "few", dict(list(validation.items())[:5]))
    for name, options in VARIANTS.items():
        preset = "--preset", "published", "--validation", few
        train_once(work / name, "embedder", training, *preset, *options)
        measure(name, work / name, unseen)
    measure("shipped", SHIPPED, unseen)
    measure("alpha-0.3, other photos of its training cats", work / "alpha-0.3", held_out)


def adaptation(work: Path) -> None:
    """Each cat is registered from the half that was trained on, and asked about in the other."""
    cats = photos_by_animal(work / "validation")
    first, second = ({cat: paths[start::2] for cat, paths in cats.items()} for start in (0, 1))
    train_once(work / "adapted", "embedder", as_folder(work / "half", first))
    for label, model in (("shipped", SHIPPED), ("adapted", work / "adapted")):
        vision = Vision(ModelFolder.open(model))
        known, asked = (embed_photos(vision, half, unwatched)[0] for half in (first, second))
        known = known.with_heads()
        anchors = {
            cat: choose_anchors(known.points[rows[:ANCHORS]], vision.metric, vision.rules)
            for cat, rows in known.rows_by_cat().items()
        }
        decisions = Roster(anchors, vision.rules).decide_each(asked.points)
        answers = list(zip(decisions, asked.cats, strict=True))
        shares = {
            "named_right": np.mean([given.name == cat for given, cat in answers]),
            "named_wrong": np.mean([given.name not in {None, cat} for given, cat in answers]),
            "closest_first": np.mean([given.candidates[0].name == cat for given, cat in answers]),
        }
        show(f"{label}, all cats registered", shares)
        scores = household_test(asked, vision.metric, vision.rules, Plan())
        show(f"{label}, household test", asdict(scores))


if __name__ == "__main__":
    data, work = map(Path, sys.argv[1:])
    lay_out(data, work)
    published(data, work)
    adaptation(work)
