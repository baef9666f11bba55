"""What a portrait shows that a look-alike can be read from, as one row of numbers."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from models.metric import unit
from models.portraits import middle_of
from models.runtime import Floats, Network

CROP = 1.3
PATCHES = 13
SIDE = 14 * PATCHES
TOKEN = 384

# Each patch's centre, from -1 to 1 across and down the crop.
DOWN, ACROSS = (np.mgrid[:PATCHES, :PATCHES].reshape(2, -1) * 2 + 1) / PATCHES - 1
FACE = np.hypot(ACROSS, DOWN) < 0.6
MOUTH = (np.abs(ACROSS) < 0.35) & (DOWN > 0.2) & (DOWN < 0.7)
COAT = np.hypot(ACROSS, DOWN + 0.08) < 0.58

# A colour is its lightness (the luma of Rec. 601) and its warmth (red less blue).
LIGHTNESS_AND_WARMTH = np.array([[0.299, 0.587, 0.114], [1, 0, -1]], np.float32).T / 255
NEUTRAL = np.array([0.42, 0.12], np.float32)
# With less hair in sight than this many patches, its colour fades to neutral, and not to skin.
LEAST_HAIR = 0.5

WHOLE_TOKEN = slice(0, TOKEN)
FACE_TOKEN = slice(TOKEN, 2 * TOKEN)
MOUTH_TOKEN = slice(2 * TOKEN, 3 * TOKEN)
HAIR_TOKEN = slice(3 * TOKEN, 4 * TOKEN)
HAIR_COLOUR = slice(4 * TOKEN, 4 * TOKEN + 2)
COAT_COLOUR = slice(4 * TOKEN + 2, 4 * TOKEN + 4)
COAT_PATCHINESS = 4 * TOKEN + 4
BLUR = 4 * TOKEN + 5
FEATURES = 4 * TOKEN + 6


@dataclass(frozen=True, slots=True)
class Patches:
    whole: Floats
    tokens: Floats
    colours: Floats
    blur: float
    """From 0, for a head with all the detail that the network sees, to 1."""

    def hair(self, probe: Floats) -> Floats:
        """How surely each patch shows hair. `probe` is a weight for each number, then a bias."""
        surely: Floats = (1 + np.tanh((np.vecdot(self.tokens, probe[:-1]) + probe[-1]) / 2)) / 2
        return surely

    def features(self, probe: Floats) -> Floats:
        # The power leaves out the hairline, whose patches are half skin.
        hair = self.hair(probe)[:, None] ** 4
        in_sight = hair.sum() + LEAST_HAIR
        coat = self.colours[COAT]
        return np.concatenate(
            [
                unit(self.whole),
                unit(self.tokens[FACE].mean(axis=0)),
                unit(self.tokens[MOUTH].mean(axis=0)),
                (hair * unit(self.tokens)).sum(axis=0) / in_sight,
                ((hair * self.colours).sum(axis=0) + LEAST_HAIR * NEUTRAL) / in_sight,
                coat.mean(axis=0),
                [coat[:, 0].std(), self.blur],
            ],
            dtype=np.float32,
        )


def view_of(portrait: Image.Image) -> Image.Image:
    return middle_of(portrait, CROP, SIDE)


def colours_of(view: Image.Image) -> Floats:
    rgb = np.asarray(view.reduce(SIDE // PATCHES)).reshape(-1, 3)
    colours: Floats = rgb @ LIGHTNESS_AND_WARMTH
    return colours


def patches_of(backbone: Network, portrait: Image.Image) -> Patches:
    view = view_of(portrait)
    tokens = backbone(np.asarray(view))
    blur = max(0, 1 - portrait.width / SIDE)
    return Patches(tokens[0], tokens[1:], colours_of(view), blur)
