"""The detector in torch: a light head on an ImageNet MobileNetV4."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from ultralytics.nn.modules import Conv
from ultralytics.utils.tal import dist2bbox, make_anchors

from models.heads import Species
from models.training.backbones import MOBILENET, backbone
from models.training.pixels import normalised

STRIDES = (8, 16, 32)
BOX_BINS = 12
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


class DetectorNetwork(nn.Module):
    """Besides a box and a species, each cell predicts its head's tilt as a cosine and a sine."""

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        classifier = backbone(MOBILENET, pretrained=pretrained)
        self.stem = nn.Sequential(classifier.conv_stem, classifier.bn1, classifier.blocks[0])
        self.backbone = nn.ModuleList(classifier.blocks[1:4])
        self.coarse = _mixer(BACKBONE_WIDTHS[2], NECK_WIDTHS[2])
        self.middle = _mixer(BACKBONE_WIDTHS[1] + NECK_WIDTHS[2], NECK_WIDTHS[1])
        self.fine = _mixer(BACKBONE_WIDTHS[0] + NECK_WIDTHS[1], NECK_WIDTHS[0])
        self.heads = nn.ModuleList(map(_head, NECK_WIDTHS))

    def raw(self, pixels: Tensor) -> dict[str, Any]:
        """Ultralytics' boxes, scores and feats, and the tilts."""
        features = [self.stem(normalised(pixels))]
        for stage in self.backbone:
            features.append(stage(features[-1]))
        _, fine, middle, coarse = features
        coarse = self.coarse(coarse)
        middle = self.middle(torch.cat([middle, functional.interpolate(coarse, scale_factor=2)], 1))
        fine = self.fine(torch.cat([fine, functional.interpolate(middle, scale_factor=2)], 1))
        levels = [fine, middle, coarse]
        cells = [head(level).flatten(2) for head, level in zip(self.heads, levels, strict=True)]
        outputs = torch.split(torch.cat(cells, 2), list(OUTPUTS.values()), 1)
        return {**dict(zip(OUTPUTS, outputs, strict=True)), "feats": levels}

    def forward(self, pixels: Tensor) -> Tensor:
        """A row for each cell, as `models.detector` reads it."""
        raw = self.raw(pixels)
        centres, strides = make_anchors(raw["feats"], STRIDES, 0.5)
        # Spelt out, this softmax takes onnxruntime a third of the time that the library's does.
        bins = raw["boxes"].reshape(-1, 4, BOX_BINS, centres.shape[0])
        odds = (bins - bins.amax(2, keepdim=True)).exp()
        reach = (odds * torch.arange(BOX_BINS).reshape(BOX_BINS, 1)).sum(2) / odds.sum(2)
        boxes = dist2bbox(reach.transpose(1, 2), centres, xywh=False) * strides
        return torch.cat(
            [boxes, raw["scores"].sigmoid().transpose(1, 2), raw["tilts"].transpose(1, 2)], 2
        )
