"""Labelled photos in one small file, which can travel to a machine with a GPU."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from PIL import Image, ImageOps

from models.heads import Box, Head, Species
from models.training.examples import Example

LABELS = "labels.json"
QUALITY = 62

Labelled = tuple[str, Image.Image, Sequence[Head]]


def write_pack(file: Path, photos: Iterable[Labelled], longest_side: int) -> None:
    unfinished = file.with_suffix(".partial")
    labels = {}
    with ZipFile(unfinished, "w") as pack:
        for name, photo, heads in photos:
            side = min(longest_side, max(photo.size))
            small = ImageOps.contain(photo, (side, side))
            small.save(stored := io.BytesIO(), "WEBP", quality=QUALITY, method=3)
            pack.writestr(name, stored.getvalue())
            scale = small.width / photo.width, small.height / photo.height
            labels[name] = [
                [
                    head.species,
                    *(round(value, 2) for value in (head.tilt, *head.box.scaled(*scale))),
                ]
                for head in heads
            ]
        pack.writestr(LABELS, json.dumps(labels))
    unfinished.replace(file)


def read_pack(file: Path) -> list[Example]:
    with ZipFile(file) as pack:
        return [
            Example(
                pack.read(name),
                [Head(Box(*box), Species(species), tilt=tilt) for species, tilt, *box in heads],
            )
            for name, heads in json.loads(pack.read(LABELS)).items()
        ]


def uncompressed(example: Example) -> Example:
    """Decoding WebP would take longer than composing the scene."""
    example.open().save(stored := io.BytesIO(), "BMP")
    return replace(example, file=stored.getvalue())
