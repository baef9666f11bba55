"""What can be wrong with a portrait, as opposed to the cat in it."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from models.portraits import MARGIN, OUTSIDE_GREY, middle_of

SMALLEST_HEAD = 40
# Of the known cats' photos that training uses, fewer than 1 in 500 falls below either of these.
LEAST_SHARPNESS = 0.09
LEAST_HIGHLIGHT = 80
LEAST_CONFIDENCE = 0.6
# Levels between a pixel's channels. Compression leaves a grey frame less; a grey cat's eyes and
# surroundings have more.
LEAST_COLOUR = 8


class Flaw(StrEnum):
    TOO_SMALL = "too small"
    BLURRED = "blurred"
    TOO_DARK = "too dark"
    COLOURLESS = "colourless"
    TURNED_AWAY = "turned away"


def flaw_of(portrait: Image.Image, confidence: float) -> Flaw | None:
    """`confidence` is the detector's, which falls as a face turns away or is covered."""
    if portrait.width < SMALLEST_HEAD * MARGIN:
        return Flaw.TOO_SMALL
    pixels = np.asarray(portrait.resize((48, 48), Image.Resampling.NEAREST))
    is_photo = (pixels != OUTSIDE_GREY).any(axis=2)
    # The brightest parts, margin included, tell a dark photo from a black cat.
    if _quantile(pixels.sum(axis=2) * is_photo, 0.98) / 3 < LEAST_HIGHLIGHT:
        return Flaw.TOO_DARK
    if sharpness_of(portrait) < LEAST_SHARPNESS:
        return Flaw.BLURRED
    if _quantile(np.ptp(pixels, axis=2) * is_photo, 0.95) < LEAST_COLOUR:
        return Flaw.COLOURLESS
    return Flaw.TURNED_AWAY if confidence < LEAST_CONFIDENCE else None


def _quantile(values: NDArray[np.integer], share: float) -> float:
    """For so few pixels, sorting is quicker than `np.quantile`."""
    return float(np.sort(values, axis=None)[round(share * values.size)])


def sharpness_of(portrait: Image.Image) -> float:
    """Fine detail relative to coarse contrast, so that exposure does not matter."""
    face = np.asarray(middle_of(portrait.convert("F"), 0.8, 64))
    fine = sum(np.abs(np.diff(lines, 2)).mean() for lines in (face, face.T))
    coarse = sum(np.abs(lines[8:] - lines[:-8]).mean() for lines in (face, face.T))
    return float(fine / (coarse + 1))
