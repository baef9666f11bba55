"""Random views of a portrait, as another photo of the same animal might look."""

import numpy as np
from PIL import Image, ImageChops

from models.manifest import EmbedderSettings
from models.portraits import MARGIN, OUTSIDE_GREY
from models.training.wear import worn

# Coat colour tells cats apart, so it is disturbed no more than lamps and cameras do.
COLOUR_CAST = 0.09
SMALL_HEAD_SHARE = 0.2
SHADED_SHARE = 0.35


def random_view(
    portrait: Image.Image, settings: EmbedderSettings, random: np.random.Generator
) -> Image.Image:
    side = settings.side
    whole = round(side * MARGIN / settings.crop * np.exp(random.normal(0, 0.12)))
    if random.random() < SMALL_HEAD_SHARE:
        portrait = portrait.resize((int(random.integers(60, 160)),) * 2, Image.Resampling.BILINEAR)
    portrait = portrait.resize((whole, whole), Image.Resampling.BICUBIC)

    tilt = random.normal(0, 0.16)
    turn = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    warp = (turn + random.normal(0, 0.05, (2, 2))) @ np.diag([random.choice([-1, 1]), 1])
    centre = whole / 2 + random.normal(0, 0.04 * side, 2)
    backwards = np.column_stack([warp, centre - warp @ (side / 2, side / 2)])
    view = portrait.transform(
        (side, side),
        Image.Transform.AFFINE,
        backwards.ravel().tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=OUTSIDE_GREY,
    )
    if random.random() < SHADED_SHARE:
        light = random.uniform(110, 255, (2, 2))
        shade = Image.fromarray((255 * light / light.max()).astype(np.uint8))
        view = ImageChops.multiply(view, shade.resize(view.size).convert("RGB"))
    return worn(view, random, COLOUR_CAST)
