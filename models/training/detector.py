"""Trains the head detector."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from models.training.detector_loss import DetectorLoss
from models.training.detector_network import DetectorNetwork
from models.training.examples import Example
from models.training.loop import Run, best_device, fit, mixed_precision
from models.training.scene_batches import SceneBatches

BACKBONE_RATE_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Lesson:
    steps: int
    learning_rate: float
    averaged_steps: int
    """The result is a moving average of the weights over about this many last steps."""
    scenes_in_batch: int = 16
    workers: int = 0
    """Processes that make the scenes. With any, a resumed run sees other scenes."""


FULL = Lesson(steps=16_000, learning_rate=2e-3, averaged_steps=500)
FURTHER = Lesson(steps=500, learning_rate=2e-4, averaged_steps=50)


def train_detector(
    network: DetectorNetwork, photos: Sequence[Example], lesson: Lesson, run: Run
) -> DetectorNetwork:
    device = best_device()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    average = deepcopy(network).requires_grad_(False)
    if device.type == "cpu":
        _spare_slow_gradients(network)
    loss = DetectorLoss(network)
    batches = SceneBatches(photos, lesson.scenes_in_batch, run.seed, lesson.workers)

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        batch = {
            name: values.to(device, non_blocking=True)
            for name, values in batches.take(random).items()
        }
        with mixed_precision(device):
            raw = network.raw(batch["pixels"])
        return loss(raw, batch)

    optimizer = _optimizer(network, lesson.learning_rate)
    # A short run would end with much of its start in the average.
    pull = 1 / min(lesson.averaged_steps, 1 + run.steps // 10)
    averaged, latest = _floats(average), _floats(network)
    optimizer.register_step_post_hook(lambda *_: torch._foreach_lerp_(averaged, latest, pull))
    fit(nn.ModuleList([network, average]), optimizer, loss_of_batch, run)
    batches.close()
    return average.cpu()


def _floats(network: nn.Module) -> list[Tensor]:
    return [values for values in network.state_dict().values() if values.is_floating_point()]


def _optimizer(network: DetectorNetwork, learning_rate: float) -> torch.optim.Optimizer:
    pretrained = {*network.stem.parameters(), *network.backbone.parameters()}
    groups: list[dict[str, Any]] = [
        {
            "params": [
                weight
                for weight in network.parameters()
                if (weight in pretrained, weight.ndim > 1) == (is_pretrained, is_filter)
            ],
            "lr": learning_rate * (BACKBONE_RATE_SHARE if is_pretrained else 1),
            "weight_decay": 0.04 if is_filter else 0,
        }
        for is_pretrained in (True, False)
        for is_filter in (True, False)
    ]
    return torch.optim.AdamW(groups, foreach=True)


def _spare_slow_gradients(network: DetectorNetwork) -> None:
    for layer in network.backbone.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            # oneDNN has no fast gradient for 5 by 5 depthwise filters, nor for strided ones in
            # bfloat16. Either would take a third of each step.
            layer.requires_grad_(layer.kernel_size != (5, 5))
            if layer.stride != (1, 1):
                layer.forward = partial(_in_float, layer)  # type: ignore[method-assign]
    # The first layers are general and, being the largest pictures, the slowest to train.
    network.stem.requires_grad_(False).eval()


def _in_float(layer: nn.Conv2d, values: Tensor) -> Tensor:
    with torch.autocast(values.device.type, enabled=False):
        return nn.Conv2d.forward(layer, values.float())
