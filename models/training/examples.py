"""A labelled photo, kept as its file's bytes so that a large training set fits in memory."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from models.heads import Head


@dataclass(frozen=True, slots=True)
class Example:
    file: bytes
    heads: Sequence[Head] = ()

    def open(self) -> Image.Image:
        return Image.open(io.BytesIO(self.file))
