"""From a file's bytes to upright sRGB pixels, and back to JPEG."""

import io
import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import pillow_heif
from PIL import Image, UnidentifiedImageError

# Bound now, because Ultralytics replaces it with one that loads another HEIF library.
from PIL.Image import open as open_image
from PIL.JpegImagePlugin import JpegImageFile

from core import limits, memory
from core.errors import (
    DamagedPhotoError,
    DecoderFailedError,
    FileTooLargeError,
    NotAPhotoError,
    PhotoError,
    SideTooLongError,
    TooManyPixelsError,
)
from core.images.decoding.colours import in_srgb
from core.images.decoding.heif import plan_avif, plan_heic
from core.images.decoding.jpeg import plan_jpeg
from core.images.decoding.reading import PILLOW_BYTES_A_PIXEL, Reading, with_pillow
from core.images.decoding.streaming import can_stream, gif_pixels, plan_streaming
from models.heads import Box

# AVIF comes before HEIF, whose reader would accept some AVIF files and then fail on them.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "AVIF", "HEIF", "TIFF")
USUAL_SIDE = 960
JPEG_START, GIF_START = b"\xff\xd8", b"GIF8"
MEGAPIXEL = 10**6
# Full-size copies that Pillow holds at once, where it is more than one.
COPIES = {"WEBP": 4, "TIFF": 2}
TURNS: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Pillow's decoders share no error class.
SIGNS_OF_DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
)

log = logging.getLogger(__name__)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow's own limit would refuse the large JPEGs that are allowed here.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True, slots=True)
class Photo:
    pixels: Image.Image
    """Upright, and often smaller than the original. It may be the decoder's own image, with the
    file's metadata in `info`: change only a copy, and save it only with `to_jpeg`."""
    original_size: tuple[int, int]

    def in_original(self, box: Box) -> Box:
        width, height = self.original_size
        return box.scaled(width / self.pixels.width, height / self.pixels.height)


def decode(file: bytes, least_side: int = USUAL_SIDE) -> Photo:
    """Reduces a large photo, keeping at least `least_side` pixels on its longer side.

    Of an animation or a file with several pictures, it reads the first or the main one.
    """
    if len(file) > limits.PHOTO_BYTES:
        raise FileTooLargeError(limits.PHOTO_BYTES)
    with as_photo_errors():
        if file.startswith(GIF_START) and gif_pixels(file) > limits.OTHER_PIXELS:
            raise TooManyPixelsError(limits.OTHER_PIXELS)
        image = open_image(io.BytesIO(file), formats=FORMATS)
        width, height = image.size
        reading = _plan(image, file, least_side)
        _admit(width, height, reading)
        small, orientation, profile = reading.read()
        pixels = in_srgb(small, profile)
        if orientation in TURNS:
            pixels = pixels.transpose(TURNS[orientation])
        # The other decoders keep buffers in the image that they opened, and run at each use of it.
        if pixels is image and not isinstance(image, JpegImageFile):
            pixels = pixels.copy()
    # A TIFF's header already gives the upright size.
    is_turned = orientation in range(5, 9) and image.format != "TIFF"
    return Photo(pixels, (height, width) if is_turned else (width, height))


def _plan(image: Image.Image, file: bytes, least_side: int) -> Reading:
    if isinstance(image, JpegImageFile):
        return plan_jpeg(image, file, least_side)
    if image.format == "HEIF":
        return plan_heic(image, file, least_side)
    if image.format == "AVIF":
        return plan_avif(image, file, least_side)
    each = 1.5 if image.mode in {"1", "L", "P"} else PILLOW_BYTES_A_PIXEL
    peak = each * image.width * image.height * COPIES.get(str(image.format), 1)
    if peak > memory.SHARE_BYTES and can_stream(image):
        return plan_streaming(image, file, least_side)
    return Reading(partial(with_pillow, image, least_side), peak)


def _admit(width: int, height: int, reading: Reading) -> None:
    if width * height > reading.most_pixels:
        raise TooManyPixelsError(reading.most_pixels)
    if max(width, height) > limits.PHOTO_SIDE:
        raise SideTooLongError
    memory.claim(reading.peak_bytes)
    # A host with little memory has a lower limit for the formats that need the most.
    is_large = reading.peak_bytes > memory.SHARE_BYTES
    if is_large and (share := memory.room_for_large_photo() / reading.peak_bytes) < 1:
        raise TooManyPixelsError(max(1, int(share * width * height / MEGAPIXEL)) * MEGAPIXEL)


def to_jpeg(image: Image.Image, quality: int = 92) -> bytes:
    """The file holds pixels alone: no Exif, XMP, profile or comment."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, exif=b"", xmp=b"", icc_profile=None, comment=b"")
    return file.getvalue()


@contextmanager
def as_photo_errors() -> Iterator[None]:
    """Makes whatever a decoder raises the fault of one file, so that those after it go on."""
    try:
        yield
    except (PhotoError, memory.OverShareError):
        raise
    except UnidentifiedImageError as error:
        raise NotAPhotoError from error
    except SIGNS_OF_DAMAGE as error:
        raise DamagedPhotoError from error
    except Exception as error:
        # The file may be sound and the library at fault, which only the host can put right.
        log.warning("A decoder failed unexpectedly: %r", error)
        raise DecoderFailedError from error
