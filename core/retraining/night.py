"""Night-like copies of portraits, and what they show of the way night moves a vector."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from models.manifest import Night
from models.metric import Metric, unit
from models.runtime import Floats

# More take so much colour out of the vectors that ordinary photos lose names.
MOST_DIRECTIONS = 16
COPIES_FOR_A_DIRECTION = 25
RIDGE = 1.0
DOUBTFUL_SHARE = 0.05
CLOSEST_PAIRS = np.linspace(0.001, 0.01, 10)
# Validation cats are chosen to share their coats, so they lose less with colour than others do.
HEADROOM = 1.25


def at_night(portrait: Image.Image, random: np.random.Generator) -> Image.Image:
    """As some infrared camera sees it: grey, mostly from red, with a lamp, blur and grain."""
    grey = portrait.convert("RGB").convert("L", (*random.dirichlet((4, 2.5, 1)), 0))
    blur = max(0, random.uniform(-0.003, 0.008)) * portrait.width
    levels = np.asarray(grey.filter(ImageFilter.GaussianBlur(blur))) / 255
    down, across = (np.linspace(-1, 1, side) - random.uniform(-0.6, 0.6) for side in levels.shape)
    lamp = np.exp(-random.uniform(0, 0.3) * (down[:, None] ** 2 + across**2))
    lit = 255 * random.uniform(0.8, 1.15) * lamp * levels ** random.uniform(0.55, 1.1)
    grainy = random.normal(lit, random.uniform(0, 7))
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).convert("RGB")


def night_directions(by_day: Floats, by_night: Floats) -> Floats:
    """The one that best tells night from day, then the principal axes of the moves."""
    both = np.concatenate([by_day, by_night])
    if not (wanted := min(MOST_DIRECTIONS, len(by_day) // COPIES_FOR_A_DIRECTION)):
        return both[:0]
    both -= both.mean(axis=0)
    moves = by_night - by_day
    telling = np.linalg.solve(both.T @ both + RIDGE * np.eye(both.shape[1]), moves.sum(axis=0))
    return unit(np.vstack([telling, np.linalg.svd(moves, full_matrices=False)[2][: wanted - 1]]))


def fit_night(
    metric: Metric, by_day: Floats, cameras: Sequence[Floats], animals: Sequence[str]
) -> tuple[Night | None, Floats]:
    """The camera whose night photos bring strangers closest decides. Also gives its vectors."""
    day, is_different = metric.place(by_day), np.array(animals)[:, None] != np.array(animals)

    def advantage(by_night: Floats) -> float:
        night = metric.place(by_night)
        to_day, to_night = (
            np.quantile(night.distances(others)[is_different] ** 2, CLOSEST_PAIRS)
            for others in (day, night)
        )
        return max(0, float(np.mean(to_day - to_night)))

    worst = max(cameras, key=advantage)
    if not len(metric.nuisance):
        return None, worst
    none = float(np.quantile(by_day @ metric.nuisance[0], 1 - DOUBTFUL_SHARE))
    full = float(np.quantile(worst @ metric.nuisance[0], DOUBTFUL_SHARE))
    # Where the two overlap, night hardly shows in a vector, and the overlap is the doubtful part.
    none, full = sorted((none, full))
    return Night(none=none, full=full, penalty=HEADROOM * advantage(worst)), worst
