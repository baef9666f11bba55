"""The photos that are timed: test households, which no network or threshold has seen."""

import random
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

from PIL import Image, ImageOps

from core.app import App
from core.images.files import PhotoSource, photos_by_animal
from core.images.photos import to_jpeg

CATS, PHOTOS_OF_CAT = 10, 3
TELEGRAM_SIDE, TELEGRAM_QUALITY = 1280, 87
GALLERY = "local"


@dataclass(frozen=True, slots=True)
class Samples:
    data: Path
    cats: dict[str, list[bytes]]
    questions: list[bytes]
    """Other photos of those cats, and of strangers, drawn without looking at them."""

    @classmethod
    def read(cls, data: Path, questions: int) -> Self:
        animals = photos_by_animal(data / "identity" / "test-households")
        known = {name: paths[:PHOTOS_OF_CAT] for name, paths in list(animals.items())[:CATS]}
        others = list(chain.from_iterable(paths[PHOTOS_OF_CAT:] for paths in animals.values()))
        return cls(
            data,
            {name: list(map(_as_sent, paths)) for name, paths in known.items()},
            list(map(_as_sent, random.Random(0).sample(others, questions))),
        )

    async def register(self, app: App, gallery: str, cats: int) -> None:
        for name, photos in list(self.cats.items())[:cats]:
            await app.registry.register(gallery, name, map(source, photos), force=True)


def source(file: bytes) -> PhotoSource:
    async def read() -> bytes:
        return file

    return read


def enlarged(image: Image.Image, side: int) -> bytes:
    return to_jpeg(ImageOps.contain(image.convert("RGB"), (side, side)), TELEGRAM_QUALITY)


def _as_sent(path: Path) -> bytes:
    with Image.open(path) as image:
        return enlarged(image, TELEGRAM_SIDE)
