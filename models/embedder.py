"""Turns a portrait into a unit vector."""

import numpy as np
from PIL import Image, ImageFilter

from models.manifest import EmbedderSettings, Sharpening
from models.portraits import middle_of
from models.runtime import Floats, Network


class Embedder:
    def __init__(self, network: Network, settings: EmbedderSettings) -> None:
        self._network = network
        self._settings = settings

    def embed(self, portrait: Image.Image, sharpening: Sharpening | None = None) -> Floats:
        view = middle_of(portrait, self._settings.crop, self._settings.side)
        if sharpening:
            radius = sharpening.radius * view.width
            view = view.filter(ImageFilter.UnsharpMask(radius, sharpening.percent, threshold=0))
        # One at a time: an 8-bit network scales by its whole input, so a batch would let one
        # head change another's vector.
        return self._network(np.asarray(view))
