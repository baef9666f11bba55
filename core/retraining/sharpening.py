"""Finds out whether an embedder does better on soft heads if they are sharpened, and how."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from core.progress import Track
from core.recognition.flaws import sharpness_of
from models.embedder import Embedder
from models.manifest import Sharpening
from models.portraits import MARGIN
from models.runtime import Floats

SOFT_SHARE = 0.05
BLUR_IN_HEAD_SIZES = 0.007, 0.02
RADII_AND_PERCENTS = ((1 / 80, 75), (1 / 80, 150), (1 / 40, 100))
MOST_BLURRED = 300
DIFFERENT_PAIRS_PASSING = 0.01
LEAST_GAIN = 0.01


def choose_sharpening(
    embedder: Embedder, portraits: Sequence[Image.Image], cats: Sequence[str], track: Track
) -> Sharpening | None:
    """Asks about blurred copies of validation heads, against their cats' other photos."""
    portraits, labels = portraits[:MOST_BLURRED], np.array(cats[:MOST_BLURRED])
    is_different = labels[:, None] != labels
    is_same = ~is_different & ~np.eye(len(labels), dtype=bool)
    if not is_different.any() or not is_same.any():
        return None
    soft = float(np.quantile(list(map(sharpness_of, portraits)), SOFT_SHARE))
    radii = np.random.default_rng(0).uniform(*BLUR_IN_HEAD_SIZES, len(portraits)) / MARGIN
    blurred = [
        portrait.filter(ImageFilter.GaussianBlur(radius * portrait.width))
        for portrait, radius in zip(portraits, radii.tolist(), strict=True)
    ]
    clear = np.stack([embedder.embed(portrait) for portrait in portraits])
    # Soft heads get no threshold of their own.
    threshold = np.quantile((clear @ clear.T)[is_different], 1 - DIFFERENT_PAIRS_PASSING)

    def recognised(sharpening: Sharpening | None) -> float:
        asked: Floats = np.stack([embedder.embed(portrait, sharpening) for portrait in blurred])
        passes = asked @ clear.T > threshold
        return float(passes[is_same].mean() - passes[is_different].mean())

    options = [
        Sharpening(below=soft, radius=radius, percent=percent)
        for radius, percent in RADII_AND_PERCENTS
    ]
    shares = [recognised(option) for option in track(options, "Trying sharpening")]
    return options[np.argmax(shares)] if max(shares) > recognised(None) + LEAST_GAIN else None
