"""Reads a large PNG, TIFF or WebP with libvips, which need not hold all of it at once."""

import re
from functools import partial

from PIL import Image, TiffImagePlugin

from core.errors import DamagedPhotoError
from core.images.decoding.reading import PILLOW_BYTES_A_PIXEL, Pixels, Reading, reduction

# In the others, libvips gives other colours than Pillow does.
MODES = {"1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B"}
ROWS_IN_FLIGHT = 600
MOST_BYTES_A_PIXEL = 8
# Lossless WebP refers back to any earlier pixel.
LOSSLESS_WEBP_BYTES_A_PIXEL, WEBP_ALPHA_BYTES_A_PIXEL = 4.3, 1.3


def can_stream(image: Image.Image) -> bool:
    is_in_order = image.format in {"PNG", "TIFF", "WEBP"} and not image.info.get("interlace")
    return is_in_order and image.mode in MODES


def plan_streaming(image: Image.Image, file: bytes, least_side: int) -> Reading:
    factor = reduction(image, least_side)
    pixels = image.width * image.height
    peak = 3 * PILLOW_BYTES_A_PIXEL * pixels / factor**2
    if image.format == "WEBP":
        peak += _webp_bytes_a_pixel(image, file) * pixels
    else:
        peak += MOST_BYTES_A_PIXEL * image.width * min(image.height, ROWS_IN_FLIGHT)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        peak += _strip_bytes(image)
    return Reading(partial(_read, str(image.format), file, factor), peak)


def gif_pixels(file: bytes) -> int:
    """Pillow would fill a canvas of this size as it opens the file."""
    import pyvips

    pyvips.cache_set_max(0)
    try:
        header = pyvips.Image.gifload_buffer(file)
    except pyvips.Error as error:
        raise DamagedPhotoError from error
    return int(header.width * header.height)


def _strip_bytes(image: TiffImagePlugin.TiffImageFile) -> int:
    tags = image.tag_v2
    rows = tags.get(TiffImagePlugin.TILELENGTH) or tags.get(TiffImagePlugin.ROWSPERSTRIP)
    bits = max(tags.get(TiffImagePlugin.BITSPERSAMPLE, [1])) * len(image.getbands())
    return int(image.width * min(image.height, 2 * (rows or image.height)) * bits // 8)


def _webp_bytes_a_pixel(image: Image.Image, file: bytes) -> float:
    if (chunk := re.search(b"VP8[ L]", file)) and chunk[0] == b"VP8L":
        return LOSSLESS_WEBP_BYTES_A_PIXEL
    return WEBP_ALPHA_BYTES_A_PIXEL if image.has_transparency_data else 0


def _read(kind: str, file: bytes, factor: int) -> Pixels:
    import pyvips

    # Its cache would keep each photo in memory, and each of its threads holds rows.
    pyvips.cache_set_max(0)
    pyvips.concurrency_set(1)
    options = {"access": "sequential", "fail_on": "error"}
    try:
        source = pyvips.Source.new_from_memory(file)
        if kind == "WEBP":
            image, factor = pyvips.Image.webpload_source(source, scale=1 / factor, **options), 1
        elif kind == "PNG":
            image = pyvips.Image.pngload_source(source, **options)
        else:
            image = pyvips.Image.tiffload_source(source, **options)
        orientation, profile = (
            image.get(field) if image.get_typeof(field) else None
            for field in ("orientation", "icc-profile-data")
        )
        image = image.colourspace("srgb")
        if image.hasalpha():
            image = image.flatten(background=255)
        image = image[:3].shrink(min(factor, image.width), min(factor, image.height), ceil=True)
        small = Image.frombytes("RGB", (image.width, image.height), image.write_to_memory())
    except pyvips.Error as error:
        raise DamagedPhotoError from error
    return Pixels(small, orientation, profile)
