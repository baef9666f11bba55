"""Ultralytics' detection loss, plus the error of each head's tilt."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from ultralytics.utils.loss import v8DetectionLoss

from models.heads import Head, Species
from models.training.detector_network import BOX_BINS, STRIDES, DetectorNetwork

TILT_GAIN = 3.0
# Below an error of about this many radians, the tilt's loss is a square and not a distance.
TILT_SLACK = 0.05


def as_targets(scenes: Sequence[Sequence[Head]], side: int) -> dict[str, Tensor]:
    """Ultralytics' rows, one for each head, and each scene's tilts."""
    rows = [
        [
            index,
            list(Species).index(head.species),
            *head.box.centre,
            head.box.width,
            head.box.height,
        ]
        for index, heads in enumerate(scenes)
        for head in heads
    ]
    labels = torch.tensor(rows, dtype=torch.float32).reshape(-1, 6)
    most = max(1, *map(len, scenes))
    tilts = [[head.tilt for head in heads] + [0] * (most - len(heads)) for heads in scenes]
    return {
        "batch_idx": labels[:, 0].clone(),
        "cls": labels[:, 1].clone(),
        "bboxes": labels[:, 2:] / side,
        "tilts": torch.tensor(tilts, dtype=torch.float32),
    }


class DetectorLoss:
    def __init__(self, network: DetectorNetwork) -> None:
        as_ultralytics_model: Any = SimpleNamespace(
            parameters=network.parameters,
            model=[
                SimpleNamespace(stride=torch.tensor(STRIDES), nc=len(Species), reg_max=BOX_BINS)
            ],
            args=SimpleNamespace(box=5.0, cls=1.0, dfl=1.0),
        )
        self._detection = v8DetectionLoss(as_ultralytics_model)

    def __call__(self, raw: dict[str, Any], targets: dict[str, Tensor]) -> Tensor:
        (is_head, which_head, *_), losses, _ = self._detection.get_assigned_targets_and_loss(
            {**raw, "boxes": raw["boxes"].float(), "scores": raw["scores"].float()}, targets
        )
        # Where a photo's heads have no tilt of their own, the label is the turn that the scene
        # gave. Heads are upright on average, so the best guess at it is the tilt that they show.
        wanted = targets["tilts"].gather(1, which_head.long())
        miss = raw["tilts"].float() - torch.stack([wanted.cos(), wanted.sin()], 1)
        distances = (miss.square().sum(1) + TILT_SLACK**2).sqrt() * is_head
        total: Tensor = losses.sum() + TILT_GAIN * distances.sum() / is_head.sum().clamp(min=1)
        return total
