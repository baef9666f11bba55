"""Crops the heads of known animals, and sets some animals aside for validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from core.anchors import ANCHORS
from core.errors import NoHeadError, PhotoError, SetupError
from core.files import read_photo
from core.photos import to_jpeg
from core.retraining.watcher import Watcher
from core.vision import Vision
from models.heads import Species

FEWEST_TO_TRAIN = 3
FEWEST_TO_VALIDATE = 3
VALIDATION_SHARE = 0.25

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Crop:
    path: Path
    species: Species
    portrait: bytes


def crop_heads(
    vision: Vision, photos: Mapping[str, Sequence[Path]], watcher: Watcher
) -> dict[str, list[Crop]]:
    """Takes the most prominent pet of each photo."""
    crops: dict[str, list[Crop]] = {}
    labelled = [(animal, path) for animal, paths in photos.items() for path in paths]
    for animal, path in watcher.track(labelled, "Cropping heads"):
        try:
            sight = vision.look(read_photo(path))
        except PhotoError as error:
            watcher.skip(path, error)
            continue
        if pets := sight.of(Species.CAT, Species.DOG):
            crop = Crop(path, pets[0].species, to_jpeg(sight.portrait(pets[0])))
            crops.setdefault(animal, []).append(crop)
        else:
            watcher.skip(path, NoHeadError())
    return crops


def check_enough(
    training: Mapping[str, Sequence[object]], validation: Mapping[str, Sequence[object]]
) -> None:
    to_train = sum(len(photos) > 1 for photos in training.values())
    to_validate = sum(len(photos) >= ANCHORS for photos in validation.values())
    if to_train < FEWEST_TO_TRAIN or to_validate < FEWEST_TO_VALIDATE:
        raise SetupError(
            f"Too few animals. Training needs {FEWEST_TO_TRAIN} with 2 or more usable photos, and "
            f"found {to_train}. Validation needs {FEWEST_TO_VALIDATE} other cats with {ANCHORS} or "
            f"more, and found {to_validate}."
        )


def mostly_cats(animals: Mapping[str, Sequence[Crop]]) -> list[str]:
    return [
        animal
        for animal, crops in animals.items()
        if 2 * sum(crop.species is Species.CAT for crop in crops) > len(crops)
    ]


def split(
    photos: Mapping[str, list[Item]], candidates: Sequence[str], seed: int
) -> tuple[dict[str, list[Item]], dict[str, list[Item]]]:
    """By animal: a threshold set on animals that training saw is too loose for new ones."""
    eligible = [animal for animal in candidates if len(photos[animal]) >= ANCHORS]
    wanted = max(FEWEST_TO_VALIDATE, round(VALIDATION_SHARE * len(eligible)))
    chosen = set(np.random.default_rng(seed).permutation(eligible)[:wanted].tolist())
    return (
        {animal: paths for animal, paths in photos.items() if animal not in chosen},
        {animal: paths for animal, paths in photos.items() if animal in chosen},
    )
