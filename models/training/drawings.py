"""Cartoons of cats, which the detector must learn to pass over."""

import io
import math
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from models.portraits import portrait_of
from models.training.examples import Example

SIDE = 256
# Pillow draws without smoothing, so the drawing is made larger and shrunk.
OVERSIZE = 2
COATS = (
    *((250, 250, 245), (250, 235, 205), (240, 165, 70), (215, 125, 50)),
    *((160, 160, 165), (95, 90, 95), (30, 28, 32), (135, 95, 65)),
)
PINK, WHITE = (240, 150, 155), (255, 255, 255)

Colour = tuple[int, ...]


class _Pen:
    """Draws both halves of a face. Lengths are in half head widths, from the head's centre."""

    def __init__(self, sheet: Image.Image, centre: complex, unit: complex, ink: Colour) -> None:
        self._draw = ImageDraw.Draw(sheet)
        self._centre, self._unit, self.ink = centre, unit, ink
        self.width = 1

    def _halves(self, points: list[complex]) -> list[list[tuple[float, float]]]:
        placed = self._centre + self._unit * np.array([points, -np.conj(points)])
        return [[(point.real, point.imag) for point in half] for half in placed]

    def line(self, points: list[complex], colour: Colour | None = None, boldness: int = 1) -> None:
        for half in self._halves(points):
            self._draw.line(half, colour or self.ink, self.width * boldness, "curve")

    def shape(self, points: list[complex], colour: Colour, *, outlined: bool = False) -> None:
        for half in self._halves(points):
            self._draw.polygon(half, colour)
        if outlined:
            self.line([*points, points[0]])


def _oval(centre: complex, across: float, down: float, share: float = 1) -> list[complex]:
    angles = np.linspace(0, math.tau * share, 24)
    return list(centre + across * np.cos(angles) + 1j * down * np.sin(angles))


def _any_colour(random: np.random.Generator) -> Colour:
    return tuple(random.integers(40, 256, 3).tolist())


def _coat(random: np.random.Generator) -> Colour:
    return COATS[random.integers(len(COATS))] if random.random() < 0.8 else _any_colour(random)


def _draw_cat(pen: _Pen, random: np.random.Generator) -> None:
    between = random.uniform
    coat, marks, is_outlined = _coat(random), _coat(random), random.random() < 0.75
    height = between(0.7, 1)
    if random.random() < 0.6:
        pen.shape(_oval(1.5j, between(0.6, 1.1), between(0.8, 1.2)), coat, outlined=is_outlined)
        pen.shape(_oval(0.4 + between(1, 2.3) * 1j, 0.25, 0.2), marks, outlined=is_outlined)
    tip = complex(between(0.6, 1), -height - between(0.15, 0.6))
    ear = np.array([0.95 - 0.2j * height, tip, between(0.1, 0.4) - 0.85j * height])
    pen.shape(list(ear), marks if random.random() < 0.3 else coat, outlined=is_outlined)
    pen.shape(list(ear.mean() + (ear - ear.mean()) * between(0.4, 0.7)), PINK)
    pen.shape(_oval(0, 1, height), coat, outlined=is_outlined)
    if random.random() < 0.4:
        pen.shape(_oval(0.45 - 0.3j * height, 0.4, 0.45 * height), marks)
    if random.random() < 0.5:
        pen.shape(_oval(0.5j * height, between(0.3, 0.7), 0.42 * height), WHITE)
    if random.random() < 0.5:
        for across in (0, 0.22):
            pen.line([across - 0.92j * height, 0.8 * across - 0.5j * height], marks, 2)
    _draw_features(pen, random)


def _draw_features(pen: _Pen, random: np.random.Generator) -> None:
    between = random.uniform
    eye, size = complex(between(0.32, 0.52), between(-0.15, 0.15)), between(0.07, 0.27)
    if (kind := random.random()) < 0.2:
        pen.line(_oval(eye, 0.17, between(-0.14, 0.14), share=0.5))
    elif kind < 0.5:
        pen.shape(_oval(eye, 0.7 * size, 0.8 * size), pen.ink)
    else:
        iris = (WHITE, (225, 200, 70), (130, 180, 90), _any_colour(random))[random.integers(4)]
        pen.shape(_oval(eye, size, size * between(0.7, 1.2)), iris, outlined=True)
        pen.shape(_oval(eye, size * between(0.2, 0.8), size * 0.75), pen.ink)
    if kind > 0.2 and random.random() < 0.6:
        pen.shape(_oval(eye - size * (0.2 + 0.3j), size / 4, size / 4), WHITE)
    nose, width = 1j * (eye.imag + between(0.1, 0.3)), between(0.05, 0.13)
    pen.shape([nose, nose + width, nose + 1j * width], PINK if random.random() < 0.6 else pen.ink)
    pen.line(_oval(nose + 0.12 + 1j * width, 0.12, between(0.05, 0.15), share=0.5))
    if random.random() < 0.35:
        pen.shape(_oval(nose + 0.62 + 0.08j, 0.15, 0.1), PINK)
    start, end = between(0.3, 0.8), between(0.95, 1.4)
    for slope in (-0.15j, 0.2j, 0.03j)[: random.integers(4)]:
        pen.line([nose + start + 0.1j + slope / 3, nose + end + 0.1j + slope])


def drawn(backdrop: Example | None, random: np.random.Generator) -> Example:
    """One to three cartoon cats, on paper or stuck on a photo without a head."""
    side = SIDE * OVERSIZE
    paper = Image.new("RGB", (side, side), WHITE if random.random() < 0.4 else _any_colour(random))
    sheet = ImageOps.fit(backdrop.open(), paper.size) if backdrop else paper
    cats = int(random.integers(1, 4))
    for _ in range(cats):
        unit = side * random.uniform(0.14, 0.36) / math.sqrt(cats)
        centre = complex(*random.uniform(0.5 - 0.11 * cats, 0.5 + 0.11 * cats, 2)) * side
        ink = tuple((random.integers(0, 60) * np.array([1.6, 1, 0.8])).astype(int).tolist())
        pen = _Pen(sheet, centre, unit * np.exp(1j * random.normal(0, 0.2)), ink)
        pen.width = max(1, round(unit * random.uniform(0.015, 0.08)))
        _draw_cat(pen, random)
    return _example(sheet.reduce(OVERSIZE))


def cartoonised(photo: Example, random: np.random.Generator) -> Example:
    """A head in a few flat colours with inked edges, which has a real cat's proportions."""
    head = replace(photo.heads[0], tilt=0)
    pixels = np.asarray(portrait_of(photo.open(), head).resize((SIDE, SIDE)))
    flat = Image.fromarray(cv2.medianBlur(pixels, 9)).quantize(int(random.integers(3, 6)))
    palette = np.reshape(flat.getpalette() or [], (-1, 3))
    palette = palette * random.uniform(1, 1.4) + random.normal(30, 12, palette.shape)
    painted = palette.clip(0, 255).astype(np.uint8)[cv2.medianBlur(np.asarray(flat), 9)]
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (7, 7), 0)
    depth = cv2.blur(grey, (15, 15)).astype(int) - grey
    if random.random() < 0.3:
        painted[:] = random.integers(215, 256, 3)
    painted[depth > np.quantile(depth, random.uniform(0.86, 0.94))] = random.integers(0, 50)
    return _example(Image.fromarray(painted))


def _example(picture: Image.Image) -> Example:
    picture.save(file := io.BytesIO(), "JPEG", quality=85)
    return Example(file.getvalue())
