"""Training scenes for the detector.

Most labelled photos show one large, upright head. Small, tilted and several heads come from
turning, scaling and tiling those photos.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
from PIL import Image, ImageDraw

from models.heads import Box, Head
from models.training.examples import Example
from models.training.wear import worn

SMALLEST_HEAD = 9
LEAST_VISIBLE_SHARE = 0.45

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Scene:
    picture: Image.Image
    heads: Sequence[Head]


def compose(
    photos: Sequence[Example], backdrops: Sequence[Example], side: int, random: np.random.Generator
) -> Scene:
    """`backdrops` are photos without a head; there may be none."""
    canvas = Image.new(
        "RGB", (side, side), tuple(random.integers(40, 200) + random.integers(0, 40, 3))
    )
    if backdrops and random.random() < 0.8:
        backdrop = _one_of(backdrops, random).open()
        zoom = random.uniform(0.4, 1) * min(backdrop.size)
        left, top = (random.uniform(0, extent - zoom) for extent in backdrop.size)
        canvas = backdrop.resize(
            canvas.size, Image.Resampling.BILINEAR, (left, top, left + zoom, top + zoom)
        ).rotate(90 * int(random.integers(4)))
    heads: list[Head] = []
    for tile in _tiles(side, random):
        photo = _one_of(photos, random)
        placed = _place(Scene(photo.open(), photo.heads), tile, random)
        canvas.paste(placed.picture, (int(tile.left), int(tile.top)), placed.picture)
        heads += placed.heads
    return Scene(worn(canvas, random, colour_cast=0.08), heads)


def _one_of(items: Sequence[Item], random: np.random.Generator) -> Item:
    return items[int(random.integers(len(items)))]


def _vignette(photo: Scene) -> Image.Image:
    """A soft oval that spares the heads. Straight edges would give the photo's tilt away."""
    cells = 14
    mask = Image.new("L", (cells, cells))
    draw = ImageDraw.Draw(mask)
    draw.ellipse((1, 1, cells - 2, cells - 2), fill=255)
    for head in photo.heads:
        draw.ellipse(
            head.box.scaled(cells / photo.picture.width, cells / photo.picture.height), 255
        )
    return mask


def _tiles(side: int, random: np.random.Generator) -> list[Box]:
    columns, rows = (
        [0, int(side * random.uniform(0.35, 0.65)), side] if random.random() < 0.45 else [0, side]
        for _ in range(2)
    )
    return [
        Box(left, top, right, bottom)
        for left, right in pairwise(columns)
        for top, bottom in pairwise(rows)
    ]


def _place(photo: Scene, tile: Box, random: np.random.Generator) -> Scene:
    """The photo as it fills the tile, with its heads in the canvas's coordinates."""
    width, height = photo.picture.size
    scale = max(tile.width, tile.height) / max(width, height) * np.exp(random.uniform(-0.5, 0.6))
    focus = np.array([width, height]) / 2
    if photo.heads:
        box = _one_of(photo.heads, random).box
        focus = np.array(box.centre)
        if random.random() < 0.18:
            scale = min(scale, random.uniform(12, 36) / box.size)
        scale = min(scale, 1.1 * min(tile.width, tile.height) / box.size)
    tilt = math.radians(random.choice([12, 50, 180], p=[0.4, 0.38, 0.22]) * random.uniform(-1, 1))
    cos, sin = math.cos(tilt), math.sin(tilt)
    turn = np.array([[cos, -sin], [sin, cos]]) @ np.diag([random.choice([-1, 1]), 1])
    landing = np.array([tile.width, tile.height]) * random.uniform(0.28, 0.72, 2)

    # An affine transform does not filter, so the scaling is done before it.
    scaled = photo.picture.resize(
        (max(1, round(width * scale)), max(1, round(height * scale))), Image.Resampling.BILINEAR
    )
    is_faded = random.random() < 0.7
    scaled.putalpha(
        _vignette(photo).resize(scaled.size, Image.Resampling.BILINEAR) if is_faded else 255
    )
    backwards = np.column_stack([turn.T, focus * scale - turn.T @ landing])
    picture = scaled.transform(
        (int(tile.width), int(tile.height)),
        Image.Transform.AFFINE,
        backwards.ravel().tolist(),
        Image.Resampling.BILINEAR,
    )

    heads = []
    for head in photo.heads:
        centre = turn @ (np.array(head.box.centre) - focus) * scale + landing + tile[:2]
        # Heads are closer to ovals than to rectangles, whose corners would swell a turned box.
        reach = np.sqrt(turn**2 @ np.array([head.box.width, head.box.height]) ** 2) * scale / 2
        whole = Box(*(centre - reach), *(centre + reach))
        visible = whole.within(tile)
        if visible.area > LEAST_VISIBLE_SHARE * whole.area and visible.size > SMALLEST_HEAD:
            heads.append(Head(visible, head.species, tilt=tilt))
    return Scene(picture, heads)
