"""Random views of a portrait, as another photo of the same animal might look."""

import numpy as np
from PIL import Image, ImageChops, ImageOps

from models.manifest import EmbedderSettings
from models.portraits import MARGIN, OUTSIDE_GREY, middle_of
from models.training.wear import worn

# Coat colour tells cats apart, so it is disturbed no more than lamps and cameras do.
COLOUR_CAST = 0.06
SMALL_HEAD_SHARE = 0.2
SHADED_SHARE = 0.35
FACE_RADIUS = 0.5
# The darkest and the lightest shade of black, white, ginger, grey and brown fur.
FURS = np.array(
    [
        [(0, 0, 0), (74, 68, 64)],
        [(143, 138, 130), (255, 255, 255)],
        [(107, 60, 25), (245, 200, 150)],
        [(52, 54, 57), (180, 182, 186)],
        [(28, 19, 10), (184, 154, 114)],
    ]
)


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


def repainted(portrait: Image.Image, first: Image.Image, coat: int) -> Image.Image:
    """The same face with other markings, as a litter mate might have.

    Portraits are aligned, so one `coat` falls on the same part of the face in every photo.
    The animal's `first` portrait decides the paint's colour.
    """
    random = np.random.default_rng(coat)
    cells = int(random.integers(6, 11))
    noise = random.normal(size=(cells, cells))
    noise = noise + random.random() * noise[:, ::-1]
    field = np.asarray(Image.fromarray(noise.astype(np.float32)).resize((64, 64)))
    radii = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
    edge = np.quantile(field[radii < FACE_RADIUS], random.uniform(0.35, 0.65))
    cover = ((field - edge) * 3).clip(0, 1) * ((FACE_RADIUS - radii) * 10 + 1).clip(0, 1)
    # White paint on a white cat would make no other cat.
    own = np.asarray(middle_of(first, 0.7, 8)).mean(axis=(0, 1))
    contrasts = np.linalg.norm(FURS.mean(axis=1) - own, axis=1)
    dark, light = FURS[random.choice(np.argsort(contrasts)[-2:])].tolist()
    fur = ImageOps.colorize(ImageOps.autocontrast(portrait.convert("L")), dark, light)
    mask = Image.fromarray((255 * cover).astype(np.uint8)).resize(portrait.size)
    return Image.composite(fur, portrait, mask)
