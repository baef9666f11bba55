"""Trains the head detector."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.training.detector_network import DetectorLoss, DetectorNetwork
from models.training.examples import Example
from models.training.export import detector_from
from models.training.loop import Run, best_device, fit, mixed_precision, seed_torch
from models.training.pixels import as_batch
from models.training.scenes import compose

FULL_STEPS, FULL_RATE = 4800, 2e-3
FURTHER_STEPS, FURTHER_RATE = 500, 2e-4
SCENES_IN_BATCH = 16
SCENE_SIDES = (192, 256, 320)
SHARE_OF_EACH_SIDE = (0.4, 0.4, 0.2)


def train_detector(base: Path | None, photos: Sequence[Example], run: Run) -> DetectorNetwork:
    """Goes on from the exported detector `base` or, without one, starts from ImageNet."""
    seed_torch(run.seed)
    network = detector_from(base) if base else DetectorNetwork(pretrained=True)
    learning_rate = FURTHER_RATE if base else FULL_RATE
    device = best_device()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # The first layers are general and, being the largest pictures, the slowest to train.
    for layer in (network.backbone.conv_stem, network.backbone.bn1, network.backbone.blocks[:2]):
        layer.requires_grad_(False).eval()
    # oneDNN has no fast gradient for 5 by 5 depthwise filters: they would take half of each step.
    for layer in network.backbone.modules():
        if isinstance(layer, nn.Conv2d) and layer.kernel_size == (5, 5):
            layer.requires_grad_(False)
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
    return network.cpu()
