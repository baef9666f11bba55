"""Reads HEIC and AVIF, whose decoders only work at full size."""

from functools import partial

import pillow_heif
from PIL import Image

from core.images.decoding.reading import (
    PILLOW_BYTES_A_PIXEL,
    Pixels,
    Reading,
    in_strips,
    reduction,
    with_pillow,
)

SAMPLES_A_PIXEL = {420: 1.5, 422: 2}
UNSUBSAMPLED = 3
# In the third byte of an AVIF's av1C box.
HIGH_BIT_DEPTH, SUBSAMPLED_BOTH_WAYS = 0b0100_0000, 0b0000_1100


def plan_heic(image: Image.Image, file: bytes, least_side: int) -> Reading:
    bands = len(image.getbands())
    samples = SAMPLES_A_PIXEL.get(image.info.get("chroma", 0), UNSUBSAMPLED) + (bands == 4)
    each = (samples + bands) * (2 if image.info["bit_depth"] > 8 else 1)
    # Only the commonest kind is converted to RGB in one step.
    if each > SAMPLES_A_PIXEL[420] + 3:
        each += bands + 1
    peak = each * image.width * image.height + 3 * len(file)
    return Reading(partial(_read_heic, file, reduction(image, least_side)), peak)


def plan_avif(image: Image.Image, file: bytes, least_side: int) -> Reading:
    bands = len(image.getbands())
    flags = file[file.index(b"av1C") + 6]
    is_subsampled = flags & SUBSAMPLED_BOTH_WAYS == SUBSAMPLED_BOTH_WAYS
    samples = (SAMPLES_A_PIXEL[420] if is_subsampled else UNSUBSAMPLED) + (bands == 4)
    each = 1.5 * samples * (2 if flags & HIGH_BIT_DEPTH else 1) + bands + PILLOW_BYTES_A_PIXEL
    peak = each * image.width * image.height + len(file)
    return Reading(partial(with_pillow, image, least_side), peak)


def _read_heic(file: bytes, factor: int) -> Pixels:
    """Pillow would make a copy that is larger than the decoder's own."""
    heif = pillow_heif.open_heif(file, remove_stride=False)
    decoded, stride = heif.data, heif.stride

    def strip_at(top: int, rows: int) -> Image.Image:
        size = heif.size[0], rows
        return Image.frombytes(heif.mode, size, decoded[top * stride :], "raw", heif.mode, stride)

    # The decoder has applied the container's own turn, which overrides Exif's.
    return Pixels(in_strips(heif.size, factor, strip_at), None, heif.info.get("icc_profile"))
