"""Batches of scenes, made on the spot or, to keep a GPU busy, ahead in other processes."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from models.heads import Species
from models.training.detector_loss import as_targets
from models.training.drawings import cartoonised, drawn
from models.training.examples import Example
from models.training.scenes import compose, one_of

SIDES = (192, 256, 320)
SHARE_OF_EACH_SIDE = (0.3, 0.4, 0.3)
PHOTOS_FOR_A_DRAWING, MOST_DRAWINGS = 16, 1500

Batch = dict[str, Tensor]


class SceneBatches(IterableDataset[Batch]):
    def __init__(self, photos: Sequence[Example], scenes: int, seed: int, workers: int) -> None:
        self._backdrops = [photo for photo in photos if not photo.heads]
        self._photos = [*photos, *self._drawings(photos, np.random.default_rng(seed))]
        self._scenes, self._workers = scenes, workers
        self._ahead: Iterator[Batch] | None = None

    def _drawings(self, photos: Sequence[Example], random: np.random.Generator) -> list[Example]:
        cats = [photo for photo in photos if photo.heads and photo.heads[0].species is Species.CAT]
        drawings = []
        for _ in range(min(MOST_DRAWINGS, len(photos) // PHOTOS_FOR_A_DRAWING)):
            if cats and random.random() < 0.25:
                drawings.append(cartoonised(one_of(cats, random), random))
            elif self._backdrops and random.random() < 0.5:
                drawings.append(drawn(one_of(self._backdrops, random), random))
            else:
                drawings.append(drawn(None, random))
        return drawings

    def take(self, random: np.random.Generator) -> Batch:
        """Workers take their seeds from torch, since they are ahead of the step and `random`."""
        if not self._workers:
            return self._batch(random)
        if self._ahead is None:
            has_gpu = torch.cuda.is_available()
            self._ahead = iter(
                DataLoader(
                    self, None, num_workers=self._workers, pin_memory=has_gpu, in_order=False
                )
            )
        return next(self._ahead)

    def close(self) -> None:
        self._ahead = None

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        worker = get_worker_info()
        random = np.random.default_rng(worker.seed if worker else None)
        while True:
            yield self._batch(random)

    def _batch(self, random: np.random.Generator) -> Batch:
        side = int(random.choice(SIDES, p=SHARE_OF_EACH_SIDE))
        scenes = [compose(self._photos, self._backdrops, side, random) for _ in range(self._scenes)]
        pixels = torch.from_numpy(np.stack([scene.pixels for scene in scenes]))
        return {"pixels": pixels, **as_targets([scene.heads for scene in scenes], side)}
