"""From a photo to its heads, their portraits and their vectors. Everything here blocks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from core import limits
from core.errors import NoHeadError, NotACatError
from core.photos import Photo, decode
from models.detector import Detector
from models.embedder import Embedder
from models.heads import Head, Species
from models.manifest import BACKGROUND, DETECTOR, EMBEDDER, ModelFolder
from models.metric import Metric
from models.portraits import from_jpeg, portrait_of
from models.runtime import Floats, load_network

DETAILED_HEAD = 120
LARGEST_SECOND_DECODE = 2000


@dataclass(frozen=True, slots=True)
class Sight:
    photo: Photo
    heads: list[Head]
    """Most prominent first, in the coordinates of `photo.pixels`."""
    heads_left_out: int = 0

    def of(self, *species: Species) -> list[Head]:
        return [head for head in self.heads if head.species in species]

    def cats(self) -> list[Head]:
        """For a photo that must show a cat."""
        if cats := self.of(Species.CAT):
            return cats
        raise NotACatError(self.heads[0].species) if self.heads else NoHeadError

    def portrait(self, head: Head) -> Image.Image:
        return portrait_of(self.photo.pixels, head)


class Vision:
    """Each network loads when it is first needed."""

    def __init__(self, model: ModelFolder) -> None:
        self.model = model
        self.rules = model.manifest.rules

    @cached_property
    def detector(self) -> Detector:
        return Detector(load_network(self.model.path / DETECTOR), self.model.manifest.detector)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(load_network(self.model.path / EMBEDDER), self.model.manifest.embedder)

    @cached_property
    def metric(self) -> Metric:
        return Metric(np.load(self.model.path / BACKGROUND))

    def load(self) -> None:
        """Spares a server's first photo the wait."""
        _ = self.detector, self.embedder, self.metric

    def look(self, file: bytes) -> Sight:
        photo = decode(file)
        found = self.detector.find(photo.pixels)
        # In a crowd the cats matter most.
        kept = sorted(found, key=lambda head: head.species is not Species.CAT)[
            : limits.HEADS_IN_PHOTO
        ]
        heads = [head for head in found if head in kept]
        if _lost_detail(photo, heads):
            sharper = decode(file, LARGEST_SECOND_DECODE)
            across = sharper.pixels.width / photo.pixels.width
            down = sharper.pixels.height / photo.pixels.height
            photo, heads = (
                sharper,
                [replace(head, box=head.box.scaled(across, down)) for head in heads],
            )
        return Sight(photo, heads, len(found) - len(heads))

    def embed_stored(self, portrait: bytes) -> Floats:
        return self.embedder.embed(from_jpeg(portrait))


def _lost_detail(photo: Photo, heads: Collection[Head]) -> bool:
    return photo.pixels.size != photo.original_size and any(
        head.species is Species.CAT and head.box.size < DETAILED_HEAD for head in heads
    )
