"""Training scenes for the detector.

Most labelled photos show one large, upright head. Small, tilted, overflowing and several heads
come from turning, scaling and tiling those photos.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from models.heads import Box, Head
from models.training.examples import Example
from models.training.hindrances import Pixels, hindered
from models.training.wear import worn

SMALLEST_HEAD = 9
LEAST_VISIBLE_SHARE = 0.4
MOST_ENLARGEMENT = 4
# As `models.detector` pads a photo.
PADDING_GREY, MOST_PADDING = 114, 32
VIGNETTE_CELLS = 14

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Scene:
    pixels: Pixels
    heads: Sequence[Head]
    """A box holds the whole head, also where the frame cuts it off."""


def compose(
    photos: Sequence[Example], backdrops: Sequence[Example], side: int, random: np.random.Generator
) -> Scene:
    """`backdrops` are photos without a head; there may be none."""
    width, height = (
        side - int(random.integers(MOST_PADDING)) * (random.random() < 0.3) for _ in range(2)
    )
    canvas = _backdrop(backdrops, (width, height), random)
    heads: list[Head] = []
    for tile in _tiles(width, height, random):
        heads += _place(one_of(photos, random), canvas, tile, random)
    picture = worn(Image.fromarray(hindered(canvas, heads, random)), random, colour_cast=0.08)
    pixels = np.full((side, side, 3), PADDING_GREY, np.uint8)
    pixels[:height, :width] = np.asarray(picture)
    return Scene(pixels, heads)


def one_of(items: Sequence[Item], random: np.random.Generator) -> Item:
    return items[int(random.integers(len(items)))]


def _decoded(photo: Example) -> Pixels:
    return np.asarray(cv2.imdecode(np.frombuffer(photo.file, np.uint8), cv2.IMREAD_COLOR_RGB))


def _backdrop(
    backdrops: Sequence[Example], size: tuple[int, int], random: np.random.Generator
) -> Pixels:
    if not backdrops or random.random() < 0.15:
        colour = random.integers(0, 215) + random.integers(0, 40, (1, 1, 3))
        return np.asarray(cv2.resize(colour.astype(np.uint8), size))
    photo = _decoded(one_of(backdrops, random))
    zoom = math.ceil(random.uniform(0.4, 1) * min(photo.shape[:2]))
    top, left = (random.integers(extent - zoom + 1) for extent in photo.shape[:2])
    part = photo[top : top + zoom, left : left + zoom]
    if quarters := int(random.integers(4)):
        part = np.asarray(cv2.rotate(part, quarters - 1))
    return np.asarray(cv2.resize(part, size))


def _tiles(width: int, height: int, random: np.random.Generator) -> list[Box]:
    columns, rows = (
        [0, int(extent * random.uniform(0.3, 0.7)), extent]
        if random.random() < 0.4
        else [0, extent]
        for extent in (width, height)
    )
    return [
        Box(left, top, right, bottom)
        for left, right in pairwise(columns)
        for top, bottom in pairwise(rows)
    ]


def _framing(
    size: tuple[int, int], heads: Sequence[Head], tile: Box, random: np.random.Generator
) -> tuple[float, NDArray[np.float64], NDArray[np.float64]]:
    """The scale, a point of the photo, and where that lands as shares of the tile."""
    scale = max(tile.width, tile.height) / max(size) * math.exp(random.uniform(-0.5, 0.6))
    landing = random.uniform(0.25, 0.75, 2)
    kind = random.random()
    if not heads:
        return scale * (0.4 if kind < 0.25 else 1), np.array(size) / 2, landing
    box, room = one_of(heads, random).box, min(tile.width, tile.height)
    if kind < 0.05:
        # Fur and paws from close by, or only a head that fills the frame would look like that.
        return 2 * scale, random.uniform(0.2, 0.8, 2) * size, landing
    if kind < 0.23:
        scale = min(scale, random.uniform(11, 40) / box.size)
        landing = random.uniform(0.1, 0.9, 2)
    elif kind < 0.38:
        scale = min(MOST_ENLARGEMENT, random.uniform(0.8, 1.5) * room / box.size)
        landing = random.uniform(0.4, 0.6, 2)
    else:
        scale = min(scale, room / box.size)
    return scale, np.array(box.centre), landing


def _place(photo: Example, canvas: Pixels, tile: Box, random: np.random.Generator) -> list[Head]:
    """Paints the photo over the tile, and gives its heads in the canvas's coordinates."""
    pixels = _decoded(photo)
    size = pixels.shape[1], pixels.shape[0]
    scale, focus, landing = _framing(size, photo.heads, tile, random)
    tilt = math.radians((10, 10, 45, 45, 180)[random.integers(5)] * random.uniform(-1, 1))
    mirror, stretch = 1 - 2 * int(random.integers(2)), math.exp(random.normal(0, 0.04))
    cos, sin = math.cos(tilt), math.sin(tilt)
    turn = scale * np.array([[cos, -sin], [sin, cos]]) * [mirror * stretch, 1 / stretch]
    shift = landing * (tile.width, tile.height) - turn @ focus

    def warped(source: Pixels, border: int) -> Pixels:
        linear = turn * np.divide(size, source.shape[1::-1])
        # OpenCV counts from a pixel's centre, and boxes from its corner.
        affine = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5])
        shape = int(tile.width), int(tile.height)
        return np.asarray(cv2.warpAffine(source, affine, shape, borderMode=border))

    # An affine transform does not filter.
    while scale * size[0] / pixels.shape[1] < 0.6 and min(pixels.shape[:2]) > 3:
        pixels = np.asarray(cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2)))
    mask = _vignette(size, photo.heads) if random.random() < 0.5 else np.full(size[::-1], 255, "B")
    share = warped(mask, cv2.BORDER_CONSTANT).astype(np.float32) / 255
    region = canvas[int(tile.top) : int(tile.bottom), int(tile.left) : int(tile.right)]
    region[:] = cv2.blendLinear(warped(pixels, cv2.BORDER_REPLICATE), region, share, 1 - share)

    heads = []
    for head in photo.heads:
        x, y = (turn @ head.box.centre + shift + tile[:2]).tolist()
        # Heads are closer to ovals than to rectangles, whose corners would swell a turned box.
        across, down = (np.hypot(*(turn * (head.box.width, head.box.height)).T) / 2).tolist()
        whole = Box(x - across, y - down, x + across, y + down)
        if (
            whole.within(tile).area > LEAST_VISIBLE_SHARE * whole.area
            and whole.size > SMALLEST_HEAD
        ):
            heads.append(Head(whole, head.species, tilt=tilt + mirror * head.tilt))
    return heads


def _vignette(size: tuple[int, int], heads: Sequence[Head]) -> Pixels:
    """A soft oval that spares the heads. Straight edges would give the photo's tilt away."""
    mask = np.zeros((VIGNETTE_CELLS, VIGNETTE_CELLS), np.uint8)
    boxes = [head.box.scaled(*np.divide(VIGNETTE_CELLS, size)) for head in heads]
    for box in (Box(1.5, 1.5, VIGNETTE_CELLS - 1.5, VIGNETTE_CELLS - 1.5), *boxes):
        x, y = box.centre
        cv2.ellipse(mask, ((x - 0.5, y - 0.5), (box.width + 0.5, box.height + 0.5), 0), [255], -1)
    return mask
