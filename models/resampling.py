"""Turns and scales photos."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Each way. A pixel is the mean of the nearest neighbours of these points.
SAMPLES_A_PIXEL = 2


def resampled(
    photo: Image.Image,
    size: tuple[int, int],
    backwards: NDArray[np.float64],
    outside: tuple[int, int, int] | None = None,
) -> Image.Image:
    """Takes a quarter of the time that Pillow's filters take.

    `backwards` is the affine map, in two rows, from a point of the result to the photo.
    """
    # Or the samples would skip some of the photo's pixels.
    shrink = math.ceil(math.hypot(*backwards[:, 0]) / SAMPLES_A_PIXEL)
    source = photo.reduce(shrink) if shrink > 1 else photo
    return source.transform(
        (SAMPLES_A_PIXEL * size[0], SAMPLES_A_PIXEL * size[1]),
        Image.Transform.AFFINE,
        (backwards / shrink / [SAMPLES_A_PIXEL, SAMPLES_A_PIXEL, 1]).ravel().tolist(),
        fillcolor=outside,
    ).reduce(SAMPLES_A_PIXEL)


def interpolated(
    photo: Image.Image,
    size: tuple[int, int],
    backwards: NDArray[np.float64],
    outside: tuple[int, int, int] | None = None,
) -> Image.Image:
    """Finer and slower than `resampled`, for a map that hardly shrinks."""
    terms = backwards.ravel().tolist()
    return photo.transform(
        size, Image.Transform.AFFINE, terms, Image.Resampling.BICUBIC, fillcolor=outside
    )


def resized(photo: Image.Image, size: tuple[int, int]) -> Image.Image:
    # Nearest neighbours would enlarge into blocks.
    if size[0] > photo.width:
        return photo.resize(size, Image.Resampling.BILINEAR)
    # Common, since chat apps send 1280 px, and the samples would be the photo's own pixels.
    if photo.size == (SAMPLES_A_PIXEL * size[0], SAMPLES_A_PIXEL * size[1]):
        return photo.reduce(SAMPLES_A_PIXEL)
    return resampled(photo, size, np.eye(2, 3) * np.divide(photo.size, size)[:, None])
