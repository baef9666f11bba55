"""The baselines' networks, with random weights, which take as long as trained ones."""

import warnings
from pathlib import Path

import timm
import torch
from torch import nn
from ultralytics.nn.tasks import DetectionModel, yaml_model_load

ANCHORS_A_CELL, NUMBERS_AN_ANCHOR = 3, 6


class AnchorHead(nn.Module):
    """YOLOv5's own head. The one that Ultralytics now builds would add half to its cost."""

    def __init__(self, replaced: nn.Module) -> None:
        super().__init__()
        # The layers that feed it, and its own number, as Ultralytics' forward pass reads them.
        self.f, self.i = replaced.f, replaced.i
        self.scales = nn.ModuleList(
            nn.Conv2d(branch[0].conv.in_channels, ANCHORS_A_CELL * NUMBERS_AN_ANCHOR, 1)
            for branch in replaced.cv2
        )

    def forward(self, maps: list[torch.Tensor]) -> torch.Tensor:
        cells = [
            scale(found).reshape(1, NUMBERS_AN_ANCHOR, -1)
            for scale, found in zip(self.scales, maps, strict=True)
        ]
        return torch.cat(cells, 2).sigmoid()


def published() -> tuple[nn.Module, nn.Module]:
    detector = _yolo("yolov5s.yaml")
    detector.model[-1] = AnchorHead(detector.model[-1])
    return detector, timm.create_model("resnetv2_50", num_classes=0).eval()


def export_assembled(detector_file: Path, embedder_file: Path) -> None:
    detector = _yolo("yolo11n.yaml")
    head = detector.model[-1]
    head.export, head.format, head.dynamic = True, "onnx", True
    _export(detector, 640, detector_file, {"input": {2: "height", 3: "width"}})
    embedder = timm.create_model("vit_small_patch14_dinov2", img_size=224, num_classes=0)
    _export(embedder, 224, embedder_file, None)


def _yolo(plan: str) -> DetectionModel:
    network = (
        DetectionModel(yaml_model_load(plan) | {"nc": 1}, verbose=False).eval().fuse(verbose=False)
    )
    # Untrained layers shrink their input towards denormal numbers, on which a CPU is slow.
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.bias is not None:
            layer.bias.data.add_(torch.randn_like(layer.bias) / 10)
    return network


def _export(network: nn.Module, side: int, file: Path, axes: object) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.rand(1, 3, side, side),),
            file,
            input_names=["input"],
            dynamic_axes=axes,
            opset_version=20,
            dynamo=False,
        )
