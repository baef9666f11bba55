"""The detector in torch: Ultralytics' head and loss on an ImageNet MobileNetV3."""

from typing import Any

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv, Detect

from models.heads import Species
from models.training.backbones import MOBILENET, backbone
from models.training.head_finder import BOX_BINS, STRIDES, HeadFinder
from models.training.pixels import normalised

BACKBONE_WIDTHS = (40, 112, 960)
NECK_WIDTHS = (48, 96, 128)


def _mixer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(Conv(inputs, outputs), Conv(outputs, outputs, 3))


class DetectorNetwork(HeadFinder):
    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.backbone = backbone(
            MOBILENET, pretrained=pretrained, features_only=True, out_indices=(2, 3, 4)
        )
        self.add_neck(_mixer, BACKBONE_WIDTHS, NECK_WIDTHS)
        self.detect: Any = Detect(nc=len(Species), reg_max=BOX_BINS, ch=NECK_WIDTHS)
        self.detect.stride = torch.tensor(STRIDES, dtype=torch.float32)
        self.detect.bias_init()
        self.tilt = nn.ModuleList(
            nn.Sequential(_mixer(width, 32), nn.Conv2d(32, 2, 1)) for width in NECK_WIDTHS
        )

    def first_layers(self) -> list[nn.Module]:
        return [self.backbone.conv_stem, self.backbone.bn1, self.backbone.blocks[:2]]

    def bin_values(self) -> Tensor:
        values: Tensor = self.detect.dfl.conv.weight
        return values

    def raw(self, pixels: Tensor) -> dict[str, Any]:
        levels = self.mixed(*self.backbone(normalised(pixels)))
        tilts = [branch(level).flatten(2) for branch, level in zip(self.tilt, levels, strict=True)]
        outputs = self.detect.forward_head(levels, **self.detect.one2many)
        return {**outputs, "tilts": torch.cat(tilts, 2)}
