"""A labelled photo, kept compressed so that a large training set fits in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from models.heads import Head
from models.portraits import from_jpeg


@dataclass(frozen=True, slots=True)
class Example:
    jpeg: bytes
    heads: Sequence[Head] = ()

    def open(self) -> Image.Image:
        return from_jpeg(self.jpeg)
