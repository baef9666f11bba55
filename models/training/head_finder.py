"""What the detector and its scout share in torch: the neck, the rows they give and the loss."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.utils.loss import v8DetectionLoss
from ultralytics.utils.tal import dist2bbox, make_anchors

from models.heads import Head, Species

STRIDES = (8, 16, 32)
BOX_BINS = 12
TILT_GAIN = 3.0


class HeadFinder(nn.Module, ABC):
    """Besides a box and a species, each cell predicts its head's tilt as a cosine and a sine."""

    backbone: Any

    def add_neck(
        self, mixer: Callable[[int, int], nn.Module], inputs: Sequence[int], outputs: Sequence[int]
    ) -> None:
        """The widths are those of each stride."""
        self.coarse = mixer(inputs[2], outputs[2])
        self.middle = mixer(inputs[1] + outputs[2], outputs[1])
        self.fine = mixer(inputs[0] + outputs[1], outputs[0])

    def mixed(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> list[Tensor]:
        coarse = self.coarse(coarse)
        middle = self.middle(torch.cat([middle, functional.interpolate(coarse, scale_factor=2)], 1))
        fine = self.fine(torch.cat([fine, functional.interpolate(middle, scale_factor=2)], 1))
        return [fine, middle, coarse]

    @abstractmethod
    def first_layers(self) -> list[nn.Module]: ...

    @abstractmethod
    def raw(self, pixels: Tensor) -> dict[str, Any]:
        """Ultralytics' boxes, scores and feats, and the tilts."""

    def bin_values(self) -> Tensor:
        return torch.arange(BOX_BINS)

    def forward(self, pixels: Tensor) -> Tensor:
        """A row for each cell, as `models.detector` reads it."""
        raw = self.raw(pixels)
        centres, strides = make_anchors(raw["feats"], STRIDES, 0.5)
        # Spelt out, this softmax takes onnxruntime a third of the time that the library's does.
        bins = raw["boxes"].reshape(-1, 4, BOX_BINS, centres.shape[0])
        odds = (bins - bins.amax(2, keepdim=True)).exp()
        reach = (odds * self.bin_values().reshape(BOX_BINS, 1)).sum(2) / odds.sum(2)
        boxes = dist2bbox(reach.transpose(1, 2), centres, xywh=False) * strides
        return torch.cat(
            [boxes, raw["scores"].sigmoid().transpose(1, 2), raw["tilts"].transpose(1, 2)], 2
        )


class DetectorLoss:
    def __init__(self, network: HeadFinder) -> None:
        as_ultralytics_model: Any = SimpleNamespace(
            parameters=network.parameters,
            model=[
                SimpleNamespace(stride=torch.tensor(STRIDES), nc=len(Species), reg_max=BOX_BINS)
            ],
            args=SimpleNamespace(box=5.0, cls=1.0, dfl=1.0),
        )
        self._detection = v8DetectionLoss(as_ultralytics_model)

    def __call__(self, raw: dict[str, Any], heads: Sequence[Sequence[Head]], side: int) -> Tensor:
        rows = [
            [
                index,
                list(Species).index(head.species),
                *head.box.centre,
                head.box.width,
                head.box.height,
            ]
            for index, scene in enumerate(heads)
            for head in scene
        ]
        labels = torch.tensor(rows, dtype=torch.float32).reshape(-1, 6)
        (is_head, which_head, *_), losses, _ = self._detection.get_assigned_targets_and_loss(
            {
                "boxes": raw["boxes"].float(),
                "scores": raw["scores"].float(),
                "feats": raw["feats"],
            },
            {"batch_idx": labels[:, 0], "cls": labels[:, 1], "bboxes": labels[:, 2:] / side},
        )
        total: Tensor = losses.sum()
        if not is_head.any():
            return total

        # The only label is the turn that augmentation gave. Heads are upright on average, so
        # the best guess at that turn is the tilt that the head shows.
        tilts = nn.utils.rnn.pad_sequence(
            [torch.tensor([head.tilt for head in scene]) for scene in heads], batch_first=True
        )
        wanted = tilts.to(total.device).gather(1, which_head)[is_head]
        miss = raw["tilts"].transpose(1, 2)[is_head].float() - torch.stack(
            [wanted.cos(), wanted.sin()], 1
        )
        distance: Tensor = (miss.square().sum(1) + 0.01).sqrt().mean()
        return total + TILT_GAIN * distance
