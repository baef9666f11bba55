"""Whether two photos show the same cat."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from PIL import Image

from core.recognition.caution import pair_distances
from core.recognition.flaws import Flaw, flaw_of
from core.recognition.vision import Vision


class Likeness(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Verification:
    verdict: Likeness
    distance: float
    flaw: Flaw | None = None
    """What in a photo may be the reason that the answer is unsure."""


def main_cat(vision: Vision, file: bytes) -> Image.Image:
    """The portrait of the photo's most prominent cat."""
    sight = vision.look(file)
    return sight.portrait(sight.cats()[0])


def verify(vision: Vision, first: Image.Image, second: Image.Image) -> Verification:
    points = vision.metric.place(
        np.stack([vision.embed_portrait(first), vision.embed_portrait(second)])
    )
    distance = float(pair_distances(points, points, vision.rules)[0, 1])
    if distance <= vision.rules.same_pair:
        return Verification(Likeness.SAME, distance)
    if distance > vision.rules.different_pair:
        return Verification(Likeness.DIFFERENT, distance)
    flaw = flaw_of(first, confidence=1) or flaw_of(second, confidence=1)
    return Verification(Likeness.UNSURE, distance, flaw)
