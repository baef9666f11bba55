"""From a photo to its heads, their portraits and their vectors. Everything here blocks."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from core import limits, memory
from core.errors import NoHeadError, NotACatError
from core.images.photos import JPEG_START, USUAL_SIDE, Photo, decode
from core.recognition.flaws import sharpness_of
from models import host
from models.detector import Detector
from models.embedder import Embedder
from models.heads import Head, Species
from models.manifest import BACKGROUND, DETECTOR, EMBEDDER, SCOUT, ModelFolder
from models.metric import Metric
from models.portraits import from_jpeg, portrait_of
from models.runtime import FlexibleNetwork, Floats

DETAILED_HEAD = 120
# Only a JPEG costs less to read at a smaller size, and little to read again.
FIRST_JPEG_SIDE = 640
SECOND_SIDE = 2000
# Many photos have a fainter glimpse, and most such are no head.
WORTH_READING_AGAIN = 0.3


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
        has_room = host.usable_memory() >= memory.AMPLE_BYTES
        # Only the networks that every photo needs are worth a second copy.
        busiest = SCOUT if SCOUT in model.files else DETECTOR, EMBEDDER
        self._networks = {
            name: FlexibleNetwork(model.path / name, has_room_for_two=has_room and name in busiest)
            for name in (DETECTOR, *busiest)
        }
        self.detector = Detector(
            self._networks[DETECTOR], model.manifest.detector, self._networks.get(SCOUT)
        )
        self.embedder = Embedder(self._networks[EMBEDDER], model.manifest.embedder)

    @cached_property
    def metric(self) -> Metric:
        return Metric.of(np.load(self.model.path / BACKGROUND), self.model.manifest.rules)

    def load(self) -> None:
        """Spares a server's first photo the wait."""
        for network in self._networks.values():
            network.load()
        _ = self.metric

    def look(self, source: bytes | Image.Image) -> Sight:
        """At a file, or at upright RGB pixels such as a video's frame."""
        if isinstance(source, Image.Image):
            photo = Photo(source, source.size)
        else:
            photo = decode(source, FIRST_JPEG_SIDE if source.startswith(JPEG_START) else USUAL_SIDE)
        glanced = self.detector.glance(photo.pixels)
        likely = [head for head in glanced if head.confidence >= WORTH_READING_AGAIN]
        if _has_small_cat(likely) or (not likely and max(photo.pixels.size) < USUAL_SIDE):
            photo, glanced = _sharper(source, photo, glanced)
        found = self.detector.settle(photo.pixels, glanced)
        if _has_small_cat(found):
            photo, found = _sharper(source, photo, found)
        # In a crowd the cats matter most.
        cats_first = sorted(found, key=lambda head: head.species is not Species.CAT)
        heads = [head for head in found if head in cats_first[: limits.HEADS_IN_PHOTO]]
        return Sight(photo, heads, len(found) - len(heads))

    def embed(self, sight: Sight, head: Head) -> Floats:
        return self.embed_portrait(sight.portrait(head))

    def embed_portrait(self, portrait: Image.Image) -> Floats:
        sharpening = self.model.manifest.embedder.sharpening
        is_soft = sharpening and sharpness_of(portrait) < sharpening.below
        return self.embedder.embed(portrait, sharpening if is_soft else None)

    def embed_stored(self, portrait: bytes) -> Floats:
        return self.embed_portrait(from_jpeg(portrait))


def _has_small_cat(heads: Collection[Head]) -> bool:
    return any(head.species is Species.CAT and head.box.size < DETAILED_HEAD for head in heads)


def _sharper(
    source: bytes | Image.Image, photo: Photo, heads: list[Head]
) -> tuple[Photo, list[Head]]:
    is_sharpest = max(photo.pixels.size) >= min(SECOND_SIDE, max(photo.original_size))
    if isinstance(source, Image.Image) or is_sharpest:
        return photo, heads
    sharper = decode(source, SECOND_SIDE)
    across = sharper.pixels.width / photo.pixels.width
    down = sharper.pixels.height / photo.pixels.height
    return sharper, [replace(head, box=head.box.scaled(across, down)) for head in heads]
