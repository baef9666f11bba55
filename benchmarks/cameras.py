"""What other cameras would make of a photo. Each always does the same, as one camera does."""

import numpy as np
from PIL import Image, ImageFilter


def night(photo: Image.Image) -> Image.Image:
    """Infrared: grey that is mostly the red channel, a lamp in the middle, soft and grainy."""
    red, green, blue = np.moveaxis(np.asarray(photo) / 255, 2, 0)
    down, across = (np.linspace(-1, 1, side) ** 2 for side in red.shape)
    lamp = 1.05 - 0.4 * np.add.outer(down, across)
    levels = np.clip(lamp * np.power(0.7 * red + 0.25 * green + 0.05 * blue, 0.7), 0, 1)
    frame = Image.fromarray((255 * levels).astype(np.uint8))
    frame = frame.filter(ImageFilter.GaussianBlur(max(photo.size) / 900))
    grainy = np.random.default_rng(0).normal(np.asarray(frame), 5)
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).convert("RGB")


def sodium_lamp(photo: Image.Image) -> Image.Image:
    """A strong orange cast, with almost no blue left."""
    return photo.convert("RGB", (1.0, 0.25, 0, 0, 0.1, 0.6, 0, 0, 0, 0, 0.2, 0))


def fisheye_edge(photo: Image.Image) -> Image.Image:
    """The right half of a fisheye's view: bent, squeezed towards the rim, and darker there."""
    down, across = np.meshgrid(
        np.linspace(-0.5, 0.5, photo.height), np.linspace(0, 1, photo.width), indexing="ij"
    )
    from_axis = down**2 + across**2
    stretch = 1 + 0.8 * from_axis
    rows = np.rint((down * stretch / 1.3 + 0.5) * (photo.height - 1)).astype(int)
    columns = np.rint(across * stretch / 1.5 * (photo.width - 1)).astype(int)
    is_inside = (rows >= 0) & (rows < photo.height) & (columns < photo.width)
    seen = np.asarray(photo)[rows * is_inside, columns * is_inside]
    light = is_inside * (1 - 0.4 * from_axis)
    return Image.fromarray((seen * light[..., None]).astype(np.uint8))


UNSEEN = {"Sodium lamp": sodium_lamp, "Fisheye's edge": fisheye_edge}
