import struct

import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import ExifTags, Image

from core.errors import PhotoError, TooManyPixelsError
from core.photos import decode, to_jpeg
from tests.photos import chelsea_image, encoded, opened, shared


def difference(first, second):
    first, second = (np.asarray(image.resize((64, 64)), float) for image in (first, second))
    return np.abs(first - second).mean()


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "MPO", {"save_all": True, "append_images": [Image.new("RGB", (9, 9))]}),
        ("CMYK", "JPEG", {}),
        ("RGBA", "PNG", {}),
        ("P", "GIF", {}),
        *(("RGB", kind, {}) for kind in ("WEBP", "AVIF", "TIFF", "BMP")),
    ],
)
def test_every_format_gives_the_same_picture(mode, kind, options):
    image = chelsea_image()
    photo = decode(encoded(image.convert(mode), kind, **options))
    assert photo.pixels.mode == "RGB"
    assert difference(photo.pixels, image) < 3


def test_sixteen_bits_are_scaled_and_transparency_is_white():
    grey = chelsea_image().convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    assert difference(decode(encoded(deep, "PNG")).pixels, grey.convert("RGB")) < 1
    assert decode(encoded(Image.new("RGBA", (9, 9)), "PNG")).pixels.getpixel((0, 0)) == (
        255,
        255,
        255,
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("scale", [1, 4])
def test_exif_turns_the_photo_and_its_size(kind, scale):
    image = chelsea_image().resize((600 * scale, 100 * scale))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = decode(encoded(image.transpose(Image.Transpose.ROTATE_90), kind, exif=exif))
    assert photo.original_size == image.size
    assert difference(photo.pixels, image) < 3


@pytest.mark.parametrize("orientation", range(2, 9))
def test_each_orientation_of_a_real_file(orientation):
    upright, turned = (
        decode(shared(f"data/formats/Landscape_{n}.jpg").read_bytes()) for n in (1, orientation)
    )
    assert turned.original_size == (1800, 1200)
    assert difference(turned.pixels, upright.pixels) < 3


def test_a_cameras_heif():
    assert decode(shared("data/formats/cat.hif").read_bytes()).original_size == (4240, 2832)


def test_what_is_stored_or_sent_has_no_exif():
    file = shared("data/formats/DSCN0010.jpg").read_bytes()
    assert opened(file).getexif()
    assert not opened(to_jpeg(decode(file).pixels)).getexif()


@pytest.mark.parametrize(
    ("progressive", "marker", "side", "limit"),
    [(False, b"\xff\xc0", 15_000, 210_000_000), (True, b"\xff\xc2", 8_000, 50_000_000)],
)
def test_too_many_pixels_are_refused_from_the_header(progressive, marker, side, limit):
    file = bytearray(encoded(Image.new("RGB", (8, 8)), progressive=progressive))
    struct.pack_into(">HH", file, file.index(marker) + 5, side, side)
    with pytest.raises(TooManyPixelsError) as raised:
        decode(bytes(file))
    assert raised.value.limit == limit


@pytest.mark.filterwarnings("ignore")
@given(strategies.sampled_from(["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP"]), strategies.data())
def test_a_corrupted_file_decodes_or_is_a_photo_error(kind, data):
    file = bytearray(encoded(chelsea_image().resize((24, 24)), kind))
    file[data.draw(strategies.integers(0, 120))] = data.draw(strategies.integers(0, 255))
    try:
        photo = decode(bytes(file[: data.draw(strategies.sampled_from([None, 60, 200]))]))
    except PhotoError:
        return
    assert photo.pixels.mode == "RGB"
