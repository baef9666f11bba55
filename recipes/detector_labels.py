"""The detector's photos. Version 0.3.0's two networks give the boxes and tilts that they lack."""

import csv
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from core.images.files import photos_in
from core.retraining.labels import read_labelled
from models.detector import Detector
from models.heads import Box, Head, Species
from models.manifest import DETECTOR, DetectorSettings
from models.portraits import OUTSIDE_GREY
from models.resampling import resampled
from models.runtime import load_network
from recipes.packs import Labelled
from recipes.weights import is_validation_cat

SCOUT = "scout.onnx"
PHOTO_SIDE, CLOSE_UP_SIDE, CLOSE_UP_HEADS = 256, 128, 1.7
LIKELY, SURE = 0.25, 0.45
SAME_HEAD_OVERLAP = 0.5
PHOTOS_OF_ALIGNED_DOG = 2
# Model-labelled, from contact sheets: the frames in which the first head found is not the only one.
FEEDER_HEADS = Path(__file__).with_name("feeder_heads.csv")
STEEPEST_FEEDER_TILT = math.radians(50)


class Labeller:
    def __init__(self, released: Path) -> None:
        networks = [load_network(released / name, 1) for name in (DETECTOR, SCOUT)]
        self._whole, self._close = (
            [Detector(network, DetectorSettings(side=side)) for network in networks]
            for side in (PHOTO_SIDE, CLOSE_UP_SIDE)
        )

    def heads(self, photo: Image.Image) -> list[Head]:
        """The larger network's, each averaged with the smaller one's view of the mirror image."""
        frame = Box(0, 0, *photo.size)
        others = [
            Box(photo.width - box.right, box.top, photo.width - box.left, box.bottom)
            for box in (head.box for head in self._whole[1].glance(ImageOps.mirror(photo)))
        ]
        heads = []
        for head in self._whole[0].glance(photo):
            agreeing = [box for box in others if box.overlap(head.box) > SAME_HEAD_OVERLAP]
            box = Box(*np.mean([head.box, *agreeing], axis=0).tolist()).within(frame)
            heads.append(replace(head, box=box))
        return [head for head in heads if head.confidence >= LIKELY]

    def with_tilt(self, photo: Image.Image, head: Head) -> Head:
        """Sets the head upright step by step, since one guess falls short of a large tilt."""
        if head.species is Species.HUMAN:
            return replace(head, tilt=0)
        tilt = 0.0
        for detector in reversed(self._close):
            cos, sin = math.cos(tilt), math.sin(tilt)
            turn = np.array([[cos, -sin], [sin, cos]]) * CLOSE_UP_HEADS * head.box.size
            backwards = np.column_stack([turn / CLOSE_UP_SIDE, head.box.centre - turn @ (0.5, 0.5)])
            view = resampled(photo, (CLOSE_UP_SIDE, CLOSE_UP_SIDE), backwards, OUTSIDE_GREY)
            guesses = [
                np.exp(1j * sign * found.tilt) * found.confidence
                for sign, seen in ((1, view), (-1, ImageOps.mirror(view)))
                for found in detector.glance(seen)[:1]
            ]
            tilt += float(np.angle(sum(guesses)))
        return replace(head, tilt=tilt)


def faces(data: Path, labeller: Labeller, *, of_pets: bool) -> Iterator[Labelled]:
    """The photos of pets, or else those of people and of no head."""
    for labelled in read_labelled(data / "faces"):
        has_pet = any(head.species is not Species.HUMAN for head in labelled.heads)
        if labelled.split == "train" and has_pet == of_pets:
            photo = _open(labelled.path)
            heads = [replace(head, box=head.box.scaled(*photo.size)) for head in labelled.heads]
            yield labelled.path.name, photo, [labeller.with_tilt(photo, head) for head in heads]


def known_animals(data: Path, labeller: Labeller) -> Iterator[Labelled]:
    with (data / "identity/head-boxes.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["path"].startswith("train-")]
    for row in rows:
        source, animal, _ = Path(row["path"]).parts
        species = Species.DOG if source == "train-dogs" else Species.CAT
        if species is Species.DOG or not is_validation_cat(animal):
            photo = _open(data / "identity" / row["path"])
            box = Box(*(float(row[edge]) for edge in ("x0", "y0", "x1", "y1"))).scaled(*photo.size)
            yield row["path"], photo, [labeller.with_tilt(photo, Head(box, species))]


def aligned_dogs(more: Path, labeller: Labeller) -> Iterator[Labelled]:
    for dog in sorted((more / "train-dogs").iterdir()):
        for path in photos_in(dog)[:PHOTOS_OF_ALIGNED_DOG]:
            if heads := labeller.heads(photo := _open(path)):
                yield f"{dog.name}/{path.name}", photo, [Head(heads[0].box, Species.DOG)]


def people(data: Path, labeller: Labeller) -> Iterator[Labelled]:
    for path in photos_in(data / "people/train")[::2]:
        heads = labeller.heads(photo := _open(path))
        if heads and all(head.confidence >= SURE for head in heads):
            yield (
                f"{path.parent.name}/{path.name}",
                photo,
                [Head(h.box, Species.HUMAN) for h in heads],
            )


def asirra(data: Path, more: Path, labeller: Labeller, species: Species) -> Iterator[Labelled]:
    """Its own boxes are of whole bodies. A photo is kept if each of them holds one head."""
    in_faces = {path.stem for path in photos_in(data / "faces/images")}
    for path in sorted((more / "asirra/images").glob(f"*/{species}.*.jpg")):
        label_file = more / "asirra/labels" / path.parent.name / f"{path.stem}.txt"
        if f"auto-{path.stem.replace('.', '_')}" in in_faces or not label_file.exists():
            continue
        photo = _open(path)
        bodies = [
            Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2).scaled(*photo.size)
            for line in label_file.read_text().splitlines()
            for _, x, y, width, height in [map(float, line.split())]
        ]
        heads = labeller.heads(photo)
        humans = [head for head in heads if head.species is Species.HUMAN]
        pets = [
            replace(head, species=species)
            for head in heads
            if head not in humans
            and any(head.box.within(body).area > head.box.area / 2 for body in bodies)
        ]
        is_plain = len(pets) + len(humans) == len(heads) and len(pets) == len(bodies) > 0
        if is_plain and all(head.confidence >= SURE for head in humans):
            yield path.name, photo, [labeller.with_tilt(photo, head) for head in pets + humans]


def feeder(data: Path, labeller: Labeller) -> Iterator[Labelled]:
    """Frames without a face stay in, for their cats' backs and the cartoons on their walls."""
    with FEEDER_HEADS.open(newline="") as file:
        counts = {row["frame"]: row["heads"] for row in csv.DictReader(file)}
    for path in photos_in(data / "identity/train-feeder"):
        name = f"{path.parent.name}/{path.name}"
        if (count := counts.get(name, "1")).isdigit():
            photo = _open(path)
            heads = [
                labeller.with_tilt(photo, Head(head.box, Species.CAT))
                for head in labeller.heads(photo)[: int(count)]
            ]
            # A lowered head, with its chin hidden, can pass for one upside down.
            yield (
                name,
                photo,
                [
                    head if abs(head.tilt) < STEEPEST_FEEDER_TILT else replace(head, tilt=0)
                    for head in heads
                ],
            )


def _open(path: Path) -> Image.Image:
    return Image.open(path).convert("RGB")
