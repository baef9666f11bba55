"""What a format's reader promises, and the reduction that the readers share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PIL import ExifTags, Image

from core import limits
from core.images.decoding.colours import opaque

PILLOW_BYTES_A_PIXEL = 4
STRIP_PIXELS = 500_000


class Pixels(NamedTuple):
    """Reduced and opaque, but not yet upright."""

    image: Image.Image
    orientation: object
    """The value of Exif's tag."""
    profile: bytes | None


@dataclass(frozen=True, slots=True)
class Reading:
    """Planned from a file's header, before any pixel is decoded."""

    read: Callable[[], Pixels]
    peak_bytes: float
    """Beside the file itself."""
    most_pixels: int = limits.OTHER_PIXELS


def with_pillow(image: Image.Image, least_side: int) -> Pixels:
    # A TIFF turns itself as it loads, and drops its orientation.
    image.load()
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if (factor := reduction(image, least_side)) == 1:
        small = opaque(image)
    elif image.mode == "RGB" and not image.has_transparency_data:
        small = image.reduce(factor)
    else:
        small = in_strips(
            image.size, factor, lambda top, rows: image.crop((0, top, image.width, top + rows))
        )
    return Pixels(small, orientation, image.info.get("icc_profile"))


def reduction(image: Image.Image, least_side: int) -> int:
    return max(1, max(image.size) // least_side)


def in_strips(
    size: tuple[int, int], factor: int, strip_at: Callable[[int, int], Image.Image]
) -> Image.Image:
    """Converts and reduces a few rows at a time, so that no second full-size copy is made."""
    width, height = size
    step = factor * math.ceil(STRIP_PIXELS / width / factor)
    strips = {
        top // factor: opaque(strip_at(top, min(step, height - top))).reduce(factor)
        for top in range(0, height, step)
    }
    whole = Image.new(strips[0].mode, (strips[0].width, math.ceil(height / factor)))
    for top, strip in strips.items():
        whole.paste(strip, (0, top))
    return whole
