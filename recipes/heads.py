"""The packed portraits as one tensor, on the device that trains."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from models.training.loop import best_device
from models.training.pixels import as_batch

SIDE = 256


@dataclass(frozen=True, slots=True)
class Heads:
    pixels: Tensor
    groups: NDArray[np.str_]
    animals: NDArray[np.intp]

    @classmethod
    def unpack(cls, archive: Path) -> Self:
        def read(file: bytes) -> Image.Image:
            return Image.open(BytesIO(file)).resize((SIDE, SIDE), Image.Resampling.BICUBIC)

        with zipfile.ZipFile(archive) as packed, ThreadPoolExecutor() as threads:
            names = [Path(name) for name in packed.namelist()]
            pixels = as_batch(threads.map(read, map(packed.read, packed.namelist())))
        return cls(
            pixels.to(best_device()).permute(0, 3, 1, 2).contiguous(),
            np.array([name.parts[0] for name in names]),
            np.unique([str(name.parent) for name in names], return_inverse=True)[1],
        )

    def rows(self, *groups: str) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.groups, groups))

    def pictures(self, rows: NDArray[np.intp]) -> Tensor:
        """Channels first, from 0 to 1."""
        return self.pixels[torch.from_numpy(rows)] / 255
