"""Crops the heads of known animals, and sets some animals aside for validation."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from core.errors import NoHeadError, PhotoError, SetupError
from core.images.files import read_photo
from core.images.photos import to_jpeg
from core.lookalikes.shelves import PETS
from core.progress import Watcher
from core.recognition.anchors import ANCHORS
from core.recognition.vision import Vision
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


def main_heads(
    vision: Vision, photos: Iterable[Path], species: Collection[Species], watcher: Watcher
) -> Iterator[tuple[Path, Species, Image.Image]]:
    """The portrait of each photo's most prominent head. The watcher hears of those without one."""
    for path in photos:
        try:
            sight = vision.look(read_photo(path))
        except PhotoError as error:
            watcher.skip(path, error)
            continue
        if heads := sight.of(*species):
            yield path, heads[0].species, sight.portrait(heads[0])
        else:
            watcher.skip(path, NoHeadError())


def crop_heads(
    vision: Vision, photos: Mapping[str, Sequence[Path]], watcher: Watcher
) -> dict[str, list[Crop]]:
    crops: dict[str, list[Crop]] = {}
    animal_in = {path: animal for animal, paths in photos.items() for path in paths}
    tracked = watcher.track(list(animal_in), "Cropping heads")
    for path, species, portrait in main_heads(vision, tracked, PETS, watcher):
        crops.setdefault(animal_in[path], []).append(Crop(path, species, to_jpeg(portrait)))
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
