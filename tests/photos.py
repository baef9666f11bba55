"""Photos for tests: two free ones, and public data from ../shared where it is present."""

import io
import zipfile
from functools import cache
from pathlib import Path

import pytest
import skimage.data
from PIL import Image, ImageEnhance, ImageOps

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
