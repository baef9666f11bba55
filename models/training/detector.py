"""Trains the head detector and its scout."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.training.detector_network import DetectorNetwork
from models.training.examples import Example
from models.training.export import detector_from
from models.training.head_finder import DetectorLoss, HeadFinder
from models.training.loop import Run, best_device, fit, mixed_precision, seed_torch
from models.training.pixels import as_batch
from models.training.scenes import compose
from models.training.scout_network import ScoutNetwork

FULL_STEPS, FULL_RATE = 4800, 2e-3
FURTHER_STEPS, FURTHER_RATE = 500, 2e-4
SCOUT_STEPS = 16_000
SCENES_IN_BATCH = 16
SCENE_SIDES = (192, 256, 320)
SHARE_OF_EACH_SIDE = (0.4, 0.4, 0.2)


def train_detector(base: Path | None, photos: Sequence[Example], run: Run) -> DetectorNetwork:
    """Goes on from the exported detector `base` or, without one, starts from ImageNet."""
    seed_torch(run.seed)
    network = detector_from(base) if base else DetectorNetwork(pretrained=True)
    _train(network, photos, run, FURTHER_RATE if base else FULL_RATE)
    return network


def train_scout(photos: Sequence[Example], run: Run) -> ScoutNetwork:
    seed_torch(run.seed)
    _train(network := ScoutNetwork(), photos, run, FULL_RATE)
    return network


def _train(network: HeadFinder, photos: Sequence[Example], run: Run, learning_rate: float) -> None:
    device = best_device()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    _spare_slow_gradients(network)
    loss = DetectorLoss(network)
    backdrops = [photo for photo in photos if not photo.heads]

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        side = int(random.choice(SCENE_SIDES, p=SHARE_OF_EACH_SIDE))
        scenes = [compose(photos, backdrops, side, random) for _ in range(SCENES_IN_BATCH)]
        pixels = as_batch(scene.picture for scene in scenes)
        with mixed_precision(device):
            raw = network.raw(pixels.to(device))
        return loss(raw, [scene.heads for scene in scenes], side)

    backbone = set(network.backbone.parameters())
    groups: list[dict[str, Any]] = [
        {"params": list(network.backbone.parameters()), "lr": learning_rate / 3},
        {"params": [weight for weight in network.parameters() if weight not in backbone]},
    ]
    optimizer = torch.optim.AdamW(groups, learning_rate, weight_decay=0.02, fused=True)
    fit(network, optimizer, loss_of_batch, run)
    network.cpu()


def _spare_slow_gradients(network: HeadFinder) -> None:
    for layer in network.backbone.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            # oneDNN has no fast gradient for 5 by 5 depthwise filters, nor for strided ones in
            # bfloat16. Either would take a third of each step.
            layer.requires_grad_(layer.kernel_size != (5, 5))
            if layer.stride != (1, 1):
                layer.forward = partial(_in_float, layer)  # type: ignore[method-assign]
    # The first layers are general and, being the largest pictures, the slowest to train.
    for first in network.first_layers():
        first.requires_grad_(False).eval()


def _in_float(layer: nn.Conv2d, values: Tensor) -> Tensor:
    with torch.autocast(values.device.type, enabled=False):
        return nn.Conv2d.forward(layer, values.float())
