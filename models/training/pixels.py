"""From pictures to what an ImageNet backbone expects."""

from collections.abc import Iterable

import numpy as np
import torch
from PIL import Image
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor


def as_batch(pictures: Iterable[Image.Image]) -> Tensor:
    """RGB bytes, channels last: the input of every exported network."""
    return torch.from_numpy(np.stack([np.asarray(picture) for picture in pictures]))


def normalised(pixels: Tensor) -> Tensor:
    mean, spread = (
        255 * torch.tensor(values, device=pixels.device)[:, None, None]
        for values in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
    )
    # onnxruntime is ten times slower at this arithmetic while the channels come last.
    return (pixels.permute(0, 3, 1, 2).float() - mean) / spread
