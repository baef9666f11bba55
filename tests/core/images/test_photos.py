import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, strategies
from PIL import Image, ImageFile

from core import memory
from core.entities import Verdict
from core.errors import PhotoError, SideTooLongError, TooManyPixelsError
from core.images import photos
from core.images.decoding import reading
from core.images.drawing import boxed
from core.images.photos import decode, to_jpeg
from models.heads import Box
from tests.photos import camera_exif, chelsea_image, chelsea_in_every_way, encoded, opened, shared

KINDS = ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF")


def difference(first, second):
    first, second = (np.asarray(image.resize((64, 64)), float) for image in (first, second))
    return np.abs(first - second).mean()


@pytest.fixture(params=["whole", "reduced", "streamed"])
def least_side(request, monkeypatch):
    """Takes a small photo down the paths of larger ones."""
    if request.param == "streamed":
        monkeypatch.setattr(memory, "SHARE_BYTES", 0)
        monkeypatch.setattr(reading, "STRIP_PIXELS", 50_000)
    return 960 if request.param == "whole" else 200


def test_every_way_of_saving_gives_the_same_picture(least_side):
    image = chelsea_image()
    for way, file in chelsea_in_every_way().items():
        photo = decode(file, least_side)
        assert (photo.pixels.mode, photo.original_size) == ("RGB", image.size), way
        assert least_side > max(image.size) or max(photo.pixels.size) < 2 * least_side, way
        # Ink can't show every colour.
        assert difference(photo.pixels, image) < (5 if "CMYK" in way else 2), way
        assert b"SecretCamera" not in to_jpeg(photo.pixels)


def test_a_profile_matters_in_these_files():
    for way in ("Display P3 JPEG", "CMYK with a profile"):
        assert difference(opened(chelsea_in_every_way()[way]).convert("RGB"), chelsea_image()) > 3


@pytest.mark.parametrize("way", ["progressive", "BMP", *(f"turned {kind}" for kind in KINDS)])
def test_half_a_file_is_refused(way, least_side):
    file = chelsea_in_every_way()[way]
    with pytest.raises(PhotoError):
        decode(file[: len(file) // 2], least_side)


def test_deep_greys_are_scaled_and_transparency_is_white(least_side):
    grey = chelsea_image().convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    fractions = Image.fromarray(np.asarray(grey).astype(np.float32) / 255)
    for file in (encoded(deep, "PNG"), encoded(deep, "TIFF"), encoded(fractions, "TIFF")):
        assert difference(decode(file, least_side).pixels, grey.convert("RGB")) < 1.5
    for mode, key in (("RGBA", None), ("LA", None), ("P", 0), ("RGB", (0, 0, 0))):
        file = encoded(Image.new(mode, (500, 9)), "PNG", transparency=key)
        assert decode(file, least_side).pixels.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_each_orientation_of_a_real_file(orientation):
    upright, turned = (
        decode(shared(f"data/formats/Landscape_{n}.jpg").read_bytes()) for n in (1, orientation)
    )
    assert turned.original_size == (1800, 1200)
    assert difference(turned.pixels, upright.pixels) < 3


def test_a_cameras_heif():
    assert decode(shared("data/formats/cat.hif").read_bytes()).original_size == (4240, 2832)


def test_the_main_picture_of_a_heif_is_read():
    assert decode(shared("data/formats/zPug_3.heic").read_bytes()).original_size == (64, 64)


def test_what_is_stored_or_sent_has_no_exif():
    file = shared("data/formats/DSCN0010.jpg").read_bytes()
    assert opened(file).getexif()
    assert not opened(to_jpeg(decode(file).pixels)).getexif()


@pytest.mark.parametrize("kind", [*KINDS, "GIF"])
def test_no_metadata_reaches_a_saved_picture(kind, least_side):
    secrets = {"exif": camera_exif().tobytes(), "xmp": b"<Secret/>", "comment": b"Secret"}
    file = encoded(chelsea_image(), kind, icc_profile=b"Secret", **secrets)
    assert b"Secret" in file
    pixels = decode(file, least_side).pixels
    for picture in (to_jpeg(pixels), boxed(pixels, [])):
        assert [segment for segment, _ in opened(picture).applist] == ["APP0"]
        assert b"Secret" not in picture


@pytest.mark.parametrize("kind", [*KINDS, "GIF", "BMP"])
def test_the_image_that_a_decoder_opened_is_left_as_it_was(kind, monkeypatch):
    file = encoded(chelsea_image(), kind)
    used, untouched = opened(file), opened(file)
    monkeypatch.setattr(photos, "open_image", lambda *_, **__: used)
    pixels = decode(file).pixels
    boxed(pixels, [(Box(9, 9, 99, 99), Verdict.MATCH)])
    assert used.tobytes() == untouched.tobytes()
    assert used.info == untouched.info
    # The commonest kind is spared a copy, and no other decoder runs again.
    assert isinstance(pixels, ImageFile.ImageFile) == (pixels is used) == (kind == "JPEG")


def test_trainings_libraries_do_not_change_how_a_file_is_opened():
    code = """
import core.retraining.detector, sys, ultralytics
from core.images.photos import decode
sys.modules["pi_heif"] = None
decode(b"no photo")
"""
    checkout = Path(__file__).parents[3]
    ran = subprocess.run([sys.executable, "-c", code], cwd=checkout, capture_output=True, text=True)
    assert ran.stderr.endswith("NotAPhotoError\n")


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


def test_a_gif_that_claims_a_huge_frame_is_refused_before_its_canvas_is_made():
    file = bytearray(encoded(Image.new("P", (8, 8)), "GIF", disposal=2))
    struct.pack_into("<HH", file, 6, 30_000, 30_000)
    struct.pack_into("<HH", file, file.index(b",\0\0\0\0") + 5, 30_000, 30_000)
    before = psutil.Process().memory_info().rss
    with pytest.raises(TooManyPixelsError) as raised:
        decode(bytes(file))
    # The traceback keeps the decoder alive, with whatever it made.
    assert psutil.Process().memory_info().rss - before < raised.value.limit


def test_a_jpeg_with_a_scan_for_each_colour_has_the_lower_limit():
    file = bytearray(encoded(Image.new("RGB", (8, 8))))
    struct.pack_into(">HH", file, file.index(b"\xff\xc0") + 5, 8_000, 8_000)
    scan = file.index(b"\xff\xda")
    file[scan + 2 : scan + 14] = bytes([0, 8, 1, 1, 0, 0, 63, 0])
    with pytest.raises(TooManyPixelsError) as raised:
        decode(bytes(file))
    assert raised.value.limit == 50_000_000


def test_a_thread_of_a_picture_is_refused():
    with pytest.raises(SideTooLongError):
        decode(encoded(Image.new("L", (70_000, 1)), "PNG"))


@pytest.mark.filterwarnings("ignore")
@given(strategies.sampled_from([*KINDS, "GIF", "BMP"]), strategies.data())
def test_a_corrupted_file_decodes_or_is_a_photo_error(kind, data):
    file = bytearray(encoded(chelsea_image().resize((24, 24)), kind))
    file[data.draw(strategies.integers(0, 120))] = data.draw(strategies.integers(0, 255))
    try:
        photo = decode(bytes(file[: data.draw(strategies.sampled_from([None, 60, 200]))]))
    except PhotoError:
        return
    assert photo.pixels.mode == "RGB"
