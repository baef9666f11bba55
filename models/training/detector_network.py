"""The detector in torch: Ultralytics' head and loss on an ImageNet MobileNetV3."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Conv, Detect
from ultralytics.utils.loss import v8DetectionLoss
from ultralytics.utils.tal import dist2bbox, make_anchors

from models.heads import Head, Species
from models.training.backbones import MOBILENET, backbone
from models.training.pixels import normalised

STRIDES = (8, 16, 32)
BACKBONE_WIDTHS = (40, 112, 960)
NECK_WIDTHS = (48, 96, 128)
BOX_BINS = 12
TILT_GAIN = 3.0


def _mixer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(Conv(inputs, outputs), Conv(outputs, outputs, 3))


class DetectorNetwork(nn.Module):
    """Besides a box and a species, each cell predicts its head's tilt as a cosine and a sine."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.backbone = backbone(
            MOBILENET, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4)
        )
        fine, middle, coarse = BACKBONE_WIDTHS
        self.coarse = _mixer(coarse, NECK_WIDTHS[2])
        self.middle = _mixer(middle + NECK_WIDTHS[2], NECK_WIDTHS[1])
        self.fine = _mixer(fine + NECK_WIDTHS[1], NECK_WIDTHS[0])
        self.detect: Any = Detect(nc=len(Species), reg_max=BOX_BINS, ch=NECK_WIDTHS)
        self.detect.stride = torch.tensor(STRIDES, dtype=torch.float32)
        self.detect.bias_init()
        self.tilt = nn.ModuleList(
            nn.Sequential(_mixer(width, 32), nn.Conv2d(32, 2, 1)) for width in NECK_WIDTHS
        )

    def raw(self, pixels: Tensor) -> dict[str, Any]:
        fine, middle, coarse = self.backbone(normalised(pixels))
        coarse = self.coarse(coarse)
        middle = self.middle(torch.cat([middle, functional.interpolate(coarse, scale_factor=2)], 1))
        fine = self.fine(torch.cat([fine, functional.interpolate(middle, scale_factor=2)], 1))
        levels = [fine, middle, coarse]
        tilts = [branch(level).flatten(2) for branch, level in zip(self.tilt, levels, strict=True)]
        outputs = self.detect.forward_head(levels, **self.detect.one2many)
        return {**outputs, "tilts": torch.cat(tilts, 2)}

    def forward(self, pixels: Tensor) -> Tensor:
        """A row for each cell, as `models.detector` reads it."""
        raw = self.raw(pixels)
        centres, strides = make_anchors(raw["feats"], STRIDES, 0.5)
        # Spelt out, this softmax takes onnxruntime a third of the time that the library's does.
        bins = raw["boxes"].reshape(-1, 4, BOX_BINS, centres.shape[0])
        odds = (bins - bins.amax(2, keepdim=True)).exp()
        reach = (odds * self.detect.dfl.conv.weight.reshape(BOX_BINS, 1)).sum(2) / odds.sum(2)
        boxes = dist2bbox(reach.transpose(1, 2), centres, xywh=False) * strides
        return torch.cat(
            [boxes, raw["scores"].sigmoid().transpose(1, 2), raw["tilts"].transpose(1, 2)], 2
        )


class DetectorLoss:
    def __init__(self, network: DetectorNetwork) -> None:
        as_ultralytics_model: Any = SimpleNamespace(
            parameters=network.parameters,
            model=[network.detect],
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
