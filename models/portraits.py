"""A portrait is one head, upright and centred in a square with a margin.

Galleries store portraits, so `MARGIN` is part of the storage format. An embedder looks at as much
of the middle as it was trained on.
"""

import io
import math

import numpy as np
from PIL import Image

from models.heads import Box, Head

MARGIN = 1.5
LARGEST_SIDE = 336
OUTSIDE_GREY = (124, 116, 104)


def portrait_of(photo: Image.Image, head: Head, largest_side: int = LARGEST_SIDE) -> Image.Image:
    """A small head is not enlarged, so a portrait's size tells how much detail it has."""
    span = head.box.size * MARGIN
    side = max(8, min(largest_side, round(span)))
    cos, sin = math.cos(head.tilt), math.sin(head.tilt)
    reach = span * (abs(cos) + abs(sin)) / 2
    x, y = head.box.centre
    region = Box(x - reach, y - reach, x + reach, y + reach).within(Box(0, 0, *photo.size))

    # An affine transform does not filter, so the shrinking is done before it.
    scale = side / span
    size = max(1, round(region.width * scale)), max(1, round(region.height * scale))
    patch = photo.resize(size, Image.Resampling.BILINEAR, region)
    centre = (x - region.left) * scale, (y - region.top) * scale
    turn = np.array([[cos, -sin], [sin, cos]])
    backwards = np.column_stack([turn, centre - turn @ (side / 2, side / 2)])
    return patch.transform(
        (side, side),
        Image.Transform.AFFINE,
        backwards.ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=OUTSIDE_GREY,
    )


def middle_of(portrait: Image.Image, crop: float, side: int) -> Image.Image:
    """The central square of `crop` head sizes, at `side` pixels."""
    inset = portrait.width * (1 - crop / MARGIN) / 2
    square = (inset, inset, portrait.width - inset, portrait.height - inset)
    return portrait.resize((side, side), Image.Resampling.BICUBIC, square)


def from_jpeg(stored: bytes) -> Image.Image:
    return Image.open(io.BytesIO(stored), formats=["JPEG"])
