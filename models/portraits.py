"""A portrait is one head, upright and centred in a square with a margin.

Galleries store portraits, so `MARGIN` is part of the storage format. An embedder looks at as much
of the middle as it was trained on.
"""

import io
import math

import numpy as np
from PIL import Image

from models.heads import Head
from models.resampling import interpolated, resampled

MARGIN = 1.5
LARGEST_SIDE = 336
# The networks see such a portrait enlarged, so it is worth a slower and finer filter.
ENLARGED_BELOW = 180
OUTSIDE_GREY = (124, 116, 104)


def portrait_of(photo: Image.Image, head: Head) -> Image.Image:
    """A small head is not enlarged, so a portrait's size tells how much detail it has."""
    span = head.box.size * MARGIN
    side = max(8, min(LARGEST_SIDE, round(span)))
    cos, sin = math.cos(head.tilt), math.sin(head.tilt)
    turn = np.array([[cos, -sin], [sin, cos]]) * span / side
    backwards = np.column_stack([turn, head.box.centre - turn @ (side / 2, side / 2)])
    cut = interpolated if side < ENLARGED_BELOW else resampled
    return cut(photo, (side, side), backwards, OUTSIDE_GREY)


def middle_of(portrait: Image.Image, crop: float, side: int) -> Image.Image:
    """The central square of `crop` head sizes, at `side` pixels."""
    inset = portrait.width * (1 - crop / MARGIN) / 2
    square = (inset, inset, portrait.width - inset, portrait.height - inset)
    return portrait.resize((side, side), Image.Resampling.BICUBIC, square)


def from_jpeg(stored: bytes) -> Image.Image:
    return Image.open(io.BytesIO(stored), formats=["JPEG"])
