"""Photos for tests: two free ones, and public data from ../shared where it is present."""

import io
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import pyvips
import skimage.data
from PIL import ExifTags, Image, ImageEnhance, ImageOps

SHARED = Path(__file__).parents[2] / "shared"
# Validation cats, which the shipped embedder was not trained on.
CATS = {"Mochi": "irynabaisa-002", "Luna": "itzamna-003", "Pixel": "itzamna-004"}


def shared(path):
    if not (SHARED / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return SHARED / path


def cat_files(name):
    return sorted(shared(f"data/identity/train-cats/{CATS[name]}").iterdir())


def cat_photos(name):
    """Register the first three, and ask about the fourth."""
    return [path.read_bytes() for path in cat_files(name)]


def dog():
    return shared("data/formats/fujifilm-finepix40i.jpg").read_bytes()


def encoded(image, kind="JPEG", **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def opened(file):
    return Image.open(io.BytesIO(file))


def chelsea_image():
    return ImageOps.expand(Image.fromarray(skimage.data.chelsea()), 90, "tan")


@cache
def chelsea(view=0):
    """Each view is another crop, tilt and exposure of scikit-image's cat."""
    image = chelsea_image().rotate(7 * view, Image.Resampling.BICUBIC, fillcolor="tan")
    image = ImageEnhance.Brightness(image).enhance(1 - 0.07 * view)
    return encoded(ImageOps.crop(image, (9 * view, 0, 0, 5 * view)), quality=92)


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Make] = "SecretCamera"
    return exif


def in_profile(image, profile, mode):
    """The same colours as other numbers, and the profile that explains them."""
    changed = pyvips.Image.new_from_array(np.asarray(image), interpretation="srgb").icc_transform(
        profile, input_profile="srgb"
    )
    pixels = Image.frombytes(mode, image.size, changed.write_to_memory())
    return pixels, changed.get("icc-profile-data")


def saved_in_every_way(image):
    """By a name for each way."""
    other = Image.new("RGB", image.size, "blue")
    sideways = image.transpose(Image.Transpose.ROTATE_90)
    wide, p3 = in_profile(image, "p3", "RGB")
    inks, press = in_profile(image, "cmyk", "CMYK")
    deep = pyvips.Image.new_from_array(np.asarray(image).astype(np.uint16) * 257, 1, 0, "rgb16")
    clear_corner = image.convert("RGBA")
    clear_corner.paste((0, 0, 0, 0), (0, 0, 9, 9))
    files = {
        "progressive": encoded(image, progressive=True, quality=92),
        "multi-picture": encoded(image, "MPO", save_all=True, append_images=[other], quality=92),
        "cut at the very end": encoded(image, quality=92)[:-20],
        "CMYK": encoded(image.convert("CMYK"), quality=92),
        "CMYK with a profile": encoded(inks, icc_profile=press, quality=92),
        "CMYK TIFF": encoded(inks, "TIFF", icc_profile=press),
        "broken profile": encoded(image, icc_profile=b"nonsense", quality=92),
        "16-bit PNG": deep.pngsave_buffer(bitdepth=16, compression=1),
        "interlaced PNG": deep.pngsave_buffer(interlace=True, compression=1),
        "16-bit TIFF": deep.tiffsave_buffer(tile=True),
        "transparent PNG": encoded(clear_corner, "PNG", compress_level=1),
        "lossless WebP": encoded(clear_corner, "WEBP", lossless=True, method=0),
        "BMP": encoded(image, "BMP"),
    }
    quick = {"quality": 90, "speed": 10, "method": 0, "compress_level": 1}
    for kind in ("JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"):
        options = {"TIFF": {}, "HEIF": {"quality": 70}}.get(kind, quick)
        files[f"turned {kind}"] = encoded(sideways, kind, exif=camera_exif(6).tobytes(), **options)
        files[f"Display P3 {kind}"] = encoded(wide, kind, icc_profile=p3, **options)
    for kind in ("GIF", "PNG", "WEBP", "AVIF"):
        files[f"animated {kind}"] = encoded(
            image, kind, save_all=True, append_images=[other], **quick
        )
    return files


@cache
def chelsea_in_every_way():
    return saved_in_every_way(chelsea_image())


@cache
def person():
    return encoded(Image.fromarray(skimage.data.astronaut()))


@cache
def no_head():
    return encoded(Image.fromarray(skimage.data.coffee()))


def side_by_side(*files):
    images = [ImageOps.pad(opened(file).convert("RGB"), (480, 480), color="grey") for file in files]
    canvas = Image.new("RGB", (480 * len(images), 480))
    for index, image in enumerate(images):
        canvas.paste(image, (480 * index, 0))
    return encoded(canvas, quality=92)


def mirrored(file):
    return side_by_side(file, encoded(ImageOps.mirror(opened(file)), quality=92))


def sources(*files):
    def source(file):
        async def read():
            return file

        return read

    return [source(file) for file in files]


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", compression) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def unzipped(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as reader:
        return {name: reader.read(name) for name in reader.namelist()}
