"""The scout in torch: a light head on an ImageNet MobileNetV4, at half the detector's time."""

from typing import Any

import torch
from torch import Tensor, nn
from ultralytics.nn.modules import Conv

from models.heads import Species
from models.training.backbones import SMALL_MOBILENET, backbone
from models.training.head_finder import BOX_BINS, HeadFinder
from models.training.pixels import normalised

BACKBONE_WIDTHS = (64, 96, 128)
NECK_WIDTHS = (32, 64, 96)
OUTPUTS = {"boxes": 4 * BOX_BINS, "scores": len(Species), "tilts": 2}
FIRST_SCORE_LOGIT = -7.0


def _layer(inputs: int, outputs: int, kernel: int) -> nn.Module:
    # onnxruntime folds a ReLU into its convolution, and runs other activations as a further pass.
    return Conv(inputs, outputs, kernel, act=nn.ReLU(inplace=True))


def _mixer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(_layer(inputs, outputs, 1), _layer(outputs, outputs, 3))


def _head(width: int) -> nn.Module:
    last: Any = nn.Conv2d(2 * width, sum(OUTPUTS.values()), 1)
    last.bias.data.split(list(OUTPUTS.values()))[1].fill_(FIRST_SCORE_LOGIT)
    return nn.Sequential(_layer(width, width, 3), _layer(width, 2 * width, 1), last)


class ScoutNetwork(HeadFinder):
    def __init__(self) -> None:
        super().__init__()
        classifier = backbone(SMALL_MOBILENET)
        self.stem = nn.Sequential(classifier.conv_stem, classifier.bn1, classifier.blocks[0])
        self.backbone = nn.ModuleList(classifier.blocks[1:4])
        self.add_neck(_mixer, BACKBONE_WIDTHS, NECK_WIDTHS)
        self.heads = nn.ModuleList(map(_head, NECK_WIDTHS))

    def first_layers(self) -> list[nn.Module]:
        return [self.stem]

    def raw(self, pixels: Tensor) -> dict[str, Any]:
        features = [self.stem(normalised(pixels))]
        for stage in self.backbone:
            features.append(stage(features[-1]))
        levels = self.mixed(*features[1:])
        cells = [head(level).flatten(2) for head, level in zip(self.heads, levels, strict=True)]
        outputs = torch.split(torch.cat(cells, 2), list(OUTPUTS.values()), 1)
        return {**dict(zip(OUTPUTS, outputs, strict=True)), "feats": levels}
