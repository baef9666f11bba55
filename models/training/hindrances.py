"""What comes between a camera and a head: wires, things in front, the night and movement."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from models.heads import Head

Pixels = NDArray[np.uint8]

SMALLEST_HINDERED_HEAD = 40


def hindered(pixels: Pixels, heads: Sequence[Head], random: np.random.Generator) -> Pixels:
    """Paints over `pixels`. Scenes without a head get the same, or a mesh would mean a head."""
    for head in heads:
        if head.box.size > SMALLEST_HINDERED_HEAD and random.random() < 0.12:
            _cover_part(pixels, head, random)
    size = max((head.box.size for head in heads), default=random.uniform(60, 200))
    if random.random() < 0.13:
        _draw_wires(pixels, max(size, SMALLEST_HINDERED_HEAD), random)
    if random.random() < 0.08:
        pixels = _smeared(pixels, random.uniform(2, 3 + size / 16), random)
    return _at_night(pixels, random) if random.random() < 0.13 else pixels


def _colour(random: np.random.Generator) -> list[int]:
    colour: list[int] = (random.integers(0, 226) + random.integers(0, 30, 3)).tolist()
    return colour


def _cover_part(pixels: Pixels, head: Head, random: np.random.Generator) -> None:
    """As a bowl, a hand or a blanket does."""
    angle, size = random.uniform(0, math.tau), head.box.size
    x, y = head.box.centre + random.uniform(0.4, 0.6) * size * np.array(
        [math.cos(angle), math.sin(angle)]
    )
    axes = random.uniform(0.3, 0.6) * size, random.uniform(0.4, 1.3) * size
    cv2.ellipse(pixels, ((x, y), axes, math.degrees(angle)), _colour(random), -1, cv2.LINE_AA)


def _draw_wires(pixels: Pixels, head_size: float, random: np.random.Generator) -> None:
    """A cage's bars, or a trap's mesh."""
    gap = max(7, head_size * math.exp(random.uniform(math.log(0.1), math.log(0.55))))
    thickness = max(1, round(gap * random.uniform(0.04, 0.2)))
    angle = random.normal(0, 0.08) if random.random() < 0.6 else random.uniform(0, math.pi)
    colour, reach = _colour(random), max(pixels.shape)
    wired = pixels.copy()
    for quarter in random.permutation(2)[: 1 if random.random() < 0.3 else 2]:
        along = np.exp(1j * (angle + quarter * math.pi / 2))
        offsets = np.arange(-reach, reach, gap) + random.uniform(0, gap)
        ends = (1 + 1j) * reach / 2 + along * (1j * offsets[:, None] + [-reach, reach])
        lines = np.stack([ends.real, ends.imag], 2).astype(np.int32)
        cv2.polylines(wired, list(lines), False, colour, thickness)
        gap *= random.choice([1, 1, 2])
    # Wires near the lens are out of focus, and so partly clear.
    opacity = min(1, random.uniform(0.6, 1.5))
    pixels[:] = cv2.addWeighted(cv2.blur(wired, (2, 2)), opacity, pixels, 1 - opacity, 0)


def _smeared(pixels: Pixels, length: float, random: np.random.Generator) -> Pixels:
    reach = min(5, round(length / 2))
    angle = random.uniform(0, math.pi)
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), [1])
    return np.asarray(cv2.filter2D(pixels, -1, kernel / kernel.sum()))


def _at_night(pixels: Pixels, random: np.random.Generator) -> Pixels:
    """Grey, grainy and lit in one spot, as by a camera's infrared lamp."""
    grey = cv2.transform(pixels, random.dirichlet((3, 2, 1))[None]).astype(np.float32)
    light = cv2.resize(random.uniform(0.45, 1.3, (3, 3)).astype(np.float32), grey.shape[::-1])
    grain = (random.random(grey.shape, np.float32) - 0.5) * random.uniform(0, 32)
    lit = (grey * light + grain).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.cvtColor(lit, cv2.COLOR_GRAY2RGB))
