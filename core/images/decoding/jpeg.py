"""Reads a JPEG at a half, a quarter or an eighth of its size, which costs far less."""

import io
import math
from functools import partial

from PIL.JpegImagePlugin import JpegImageFile

from core import limits
from core.images.decoding.reading import PILLOW_BYTES_A_PIXEL, Pixels, Reading, with_pillow

START_OF_SCAN, END_OF_IMAGE = b"\xff\xda", b"\xff\xd9"
BYTES_A_COEFFICIENT = 2
MOST_ROWS_MISSING = 0.1


def plan_jpeg(image: JpegImageFile, file: bytes, least_side: int) -> Reading:
    is_one_scan = not image.info.get("progressive") and _scans_all_colours(image, file)
    # With several scans, the decoder holds every coefficient until the last one.
    held = 0 if is_one_scan else BYTES_A_COEFFICIENT * _samples(image)
    _draft(image, least_side)
    peak = held + 1.25 * PILLOW_BYTES_A_PIXEL * image.width * image.height
    if not is_one_scan:
        return Reading(partial(with_pillow, image, least_side), peak)
    return Reading(partial(_read, image, file, least_side), peak, limits.BASELINE_JPEG_PIXELS)


def _read(image: JpegImageFile, file: bytes, least_side: int) -> Pixels:
    """Forgives a file that was cut short near its end."""
    try:
        return with_pillow(image, least_side)
    except OSError:
        image.close()
        mended = JpegImageFile(io.BytesIO(file + END_OF_IMAGE))
        _draft(mended, least_side)
        pixels = with_pillow(mended, least_side)
        if _lacks_many_rows(pixels):
            raise
        return pixels


def _lacks_many_rows(pixels: Pixels) -> bool:
    """The decoder fills the rows that never came with one flat colour."""
    width, height = pixels.image.size
    bottom = pixels.image.crop((0, int(height * (1 - MOST_ROWS_MISSING)), width, height))
    return bottom.getcolors(maxcolors=1) is not None


def _draft(image: JpegImageFile, least_side: int) -> None:
    share = least_side / max(image.size)
    image.draft("RGB", (math.ceil(image.width * share), math.ceil(image.height * share)))


def _scans_all_colours(image: JpegImageFile, file: bytes) -> bool:
    """Pillow stops after the first scan's header, which has 8 bytes and 2 for each colour."""
    return image.fp is not None and file.startswith(
        START_OF_SCAN, image.fp.tell() - 8 - 2 * image.layers
    )


def _samples(image: JpegImageFile) -> float:
    shares = [across * down for _, across, down, _ in image.layer]
    return image.width * image.height * sum(shares) / max([1, *shares])
