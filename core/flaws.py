"""What can be wrong with a portrait, as opposed to the cat in it."""

from enum import StrEnum

import numpy as np
from PIL import Image

from models.portraits import MARGIN, middle_of

SMALLEST_HEAD = 40
# Of the known cats' photos that training uses, fewer than 1 in 500 falls below either of these.
LEAST_SHARPNESS = 0.08
LEAST_HIGHLIGHT = 80
LEAST_CONFIDENCE = 0.6


class Flaw(StrEnum):
    TOO_SMALL = "too small"
    BLURRED = "blurred"
    TOO_DARK = "too dark"
    TURNED_AWAY = "turned away"


def flaw_of(portrait: Image.Image, confidence: float) -> Flaw | None:
    """`confidence` is the detector's, which falls as a face turns away or is covered."""
    if portrait.width < SMALLEST_HEAD * MARGIN:
        return Flaw.TOO_SMALL
    grey = portrait.convert("L")
    # The highlights, and the margin with them, tell a dark photo from a black cat.
    if np.quantile(np.asarray(grey.resize((32, 32))), 0.98) < LEAST_HIGHLIGHT:
        return Flaw.TOO_DARK
    if _sharpness(grey) < LEAST_SHARPNESS:
        return Flaw.BLURRED
    return Flaw.TURNED_AWAY if confidence < LEAST_CONFIDENCE else None


def _sharpness(grey: Image.Image) -> float:
    """Fine detail relative to coarse contrast, so that exposure does not matter."""
    face = np.asarray(middle_of(grey, 0.8, 64), np.float32)
    fine = sum(np.abs(np.diff(lines, 2)).mean() for lines in (face, face.T))
    coarse = sum(np.abs(lines[8:] - lines[:-8]).mean() for lines in (face, face.T))
    return float(fine / (coarse + 1))
