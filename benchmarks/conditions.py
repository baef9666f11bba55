"""The household test outside ordinary photos: a feeder, night, odd cameras, and dogs."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from PIL import Image

from benchmarks import cameras
from benchmarks.photo_sets import TEST_SETS, PhotoSets, part_of, show
from core.evaluation.household import Plan, household_test
from core.evaluation.pairs import Pairs, PairScores
from core.evaluation.samples import Samples, embed_photos
from core.images.files import photos_by_animal
from core.images.photos import decode, to_jpeg
from core.progress import unwatched
from core.recognition.vision import Vision
from core.retraining.calibration import calibrate
from models.heads import Species
from models.manifest import BACKGROUND
from recipes.calibration import Log, dog_material

GALLERY_SIZES = (1, 3, 10, 30)
FIGURES = ("named_right", "named_wrong", "strangers_named")


def known_conditions(sets: PhotoSets) -> None:
    _test_sets(sets, "Ordinary", sets.pooled, Plan())
    feeder = sets.embed(photos_by_animal(sets.data / "identity/val-feeder"))
    _gallery_sizes(sets.vision, "val-feeder", feeder, Plan())
    _verify(sets, "val-feeder", feeder)
    night = _through(sets, cameras.night)
    _test_sets(sets, "Night", night, Plan())
    _test_sets(sets, "Day, asked at night", sets.pooled, Plan(asked=night))
    _test_sets(sets, "Half with night photos", sets.pooled, Plan(asked=night, is_mixed=True))
    _verify(sets, "Night", night)


def unseen_conditions(sets: PhotoSets) -> None:
    """Nothing like these may ever feed a background or a threshold."""
    for label, camera in cameras.UNSEEN.items():
        samples = _through(sets, camera)
        _test_sets(sets, label, samples, Plan())
        _verify(sets, label, samples)


def dogs(sets: PhotoSets) -> None:
    """The model's networks, with a background of dogs and thresholds from `val-dogs`."""
    model, more = sets.vision.model, os.environ.get("MORE_DOGS")
    material = dog_material(sets.data, Path(more) if more else None)
    with tempfile.TemporaryDirectory() as folder:
        for name in set(model.files) - {BACKGROUND}:
            shutil.copy(model.path / name, folder)
        settings = model.manifest.detector, model.manifest.embedder
        vision = Vision(calibrate(Path(folder), *settings, material, Log()))
        photos = photos_by_animal(sets.data / "identity/test-dogs")
        samples, _ = embed_photos(vision, photos, unwatched, Species.DOG)
        _gallery_sizes(vision, "test-dogs", samples, Plan())


def _through(sets: PhotoSets, camera: Callable[[Image.Image], Image.Image]) -> Samples:
    photos = (decode(path.read_bytes()).pixels for path in sets.pooled.paths)
    files = (to_jpeg(camera(photo), quality=88) for photo in photos)
    return sets.seen_again(sets.pooled, map(sets.main_cat, files))


def _test_sets(sets: PhotoSets, label: str, pooled: Samples, plan: Plan) -> None:
    for name in TEST_SETS:
        asked = part_of(plan.asked, name) if plan.asked else None
        _row(sets.vision, f"{label}, {name}", part_of(pooled, name), replace(plan, asked=asked))
    _gallery_sizes(sets.vision, f"{label}, pooled", pooled, plan)


def _gallery_sizes(vision: Vision, label: str, samples: Samples, plan: Plan) -> None:
    for cats in GALLERY_SIZES:
        _row(vision, label, samples, replace(plan, cats=cats))


def _row(vision: Vision, label: str, samples: Samples, plan: Plan) -> None:
    scores = asdict(household_test(samples, vision.metric, vision.rules, plan))
    show(f"{label}, {plan.cats} registered", {figure: scores[figure] for figure in FIGURES})


def _verify(sets: PhotoSets, label: str, samples: Samples) -> None:
    scores = PairScores.of(Pairs.of(samples, sets.rules), sets.rules)
    shares = {"one_cat": scores.same_pairs_right, "two_cats": scores.different_pairs_wrong}
    show(f"{label}, called the same by verify", shares)
