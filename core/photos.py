"""From a file's bytes to upright RGB pixels, and back to JPEG."""

import io
import math
from dataclasses import dataclass

import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from core import limits
from core.errors import DamagedPhotoError, FileTooLargeError, NotAPhotoError, TooManyPixelsError
from models.heads import Box

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "WEBP", "HEIF", "AVIF", "TIFF")
SIDEWAYS_ORIENTATIONS = {5, 6, 7, 8}
USUAL_SIDE = 960

pi_heif.register_heif_opener()
# Pillow's own limit would refuse the large JPEGs that `_open` allows.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True, slots=True)
class Photo:
    pixels: Image.Image
    """Upright, and often smaller than the original."""
    original_size: tuple[int, int]

    def in_original(self, box: Box) -> Box:
        width, height = self.original_size
        return box.scaled(width / self.pixels.width, height / self.pixels.height)


def decode(file: bytes, least_side: int = USUAL_SIDE) -> Photo:
    """Reduces a large photo, keeping at least `least_side` pixels on its longer side."""
    if len(file) > limits.PHOTO_BYTES:
        raise FileTooLargeError(limits.PHOTO_BYTES)
    try:
        return _upright(_open(file), least_side)
    except UnidentifiedImageError as error:
        raise NotAPhotoError from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        # Pillow's decoders share no error class.
        raise DamagedPhotoError from error


def _open(file: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(file), formats=FORMATS)
    decodes_small = isinstance(image, JpegImageFile) and not image.info.get("progressive")
    limit = limits.BASELINE_JPEG_PIXELS if decodes_small else limits.OTHER_PIXELS
    if image.width * image.height > limit:
        raise TooManyPixelsError(limit)
    return image


def _upright(image: Image.Image, least_side: int) -> Photo:
    width, height = image.size
    share = least_side / max(width, height)
    image.draft("RGB", (math.ceil(width * share), math.ceil(height * share)))
    # A TIFF turns itself as it loads, and drops its orientation.
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS_ORIENTATIONS:
        width, height = height, width
    if image.mode not in {"RGB", "RGBA", "L", "CMYK"}:
        image = _eight_bit(image)
    if (factor := max(image.size) // least_side) > 1:
        image = image.reduce(factor)
    ImageOps.exif_transpose(image, in_place=True)
    return Photo(_on_white(image), (width, height))


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Converting would clip each 16-bit level above 255 to white.
        return image.convert("I").point(lambda level: level / 257).convert("L")
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def to_jpeg(image: Image.Image, quality: int = 92) -> bytes:
    """The file holds pixels alone: no Exif, and no comment."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, comment=b"")
    return file.getvalue()
