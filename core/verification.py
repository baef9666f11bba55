"""Whether two photos show the same cat."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from PIL import Image

from core.vision import Vision


class Likeness(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Verification:
    verdict: Likeness
    distance: float


def main_cat(vision: Vision, file: bytes) -> Image.Image:
    """The portrait of the photo's most prominent cat."""
    sight = vision.look(file)
    return sight.portrait(sight.cats()[0])


def verify(vision: Vision, first: Image.Image, second: Image.Image) -> Verification:
    points = vision.metric.place(
        np.stack([vision.embed_portrait(first), vision.embed_portrait(second)])
    )
    distance = float(points.distances(points)[0, 1])
    if distance <= vision.rules.same_pair:
        return Verification(Likeness.SAME, distance)
    is_different = distance > vision.rules.different_pair
    return Verification(Likeness.DIFFERENT if is_different else Likeness.UNSURE, distance)
