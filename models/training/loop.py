"""The training loop that all networks share: schedule, checkpoints and resuming."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

SECONDS_BETWEEN_CHECKPOINTS = 60
WARM_UP_SHARE = 0.05
LARGEST_GRADIENT = 10.0

TrackSteps = Callable[[range, str], Iterable[int]]


@dataclass(frozen=True, slots=True)
class Run:
    steps: int
    seed: int
    checkpoint: Path
    track: TrackSteps


def seed_torch(seed: int) -> None:
    torch.manual_seed(seed)


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision(device: torch.device) -> torch.autocast:
    # Where the processor lacks bfloat16, torch emulates it far slower than it runs float32.
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=is_native)


def learning_rate_share(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / (WARM_UP_SHARE * steps))
    return warm_up * (0.01 + 0.99 * (1 + math.cos(math.pi * step / steps)) / 2)


def fit(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    loss_of_batch: Callable[[np.random.Generator], Tensor],
    run: Run,
) -> None:
    """Train up to `run.steps`, going on from the checkpoint if there is one."""
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    first_step = 0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, map_location="cpu")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        first_step = saved["steps_done"]

    saved_at = time.monotonic()
    for step in run.track(range(first_step, run.steps), "Resuming" if first_step else "Training"):
        # Each step has its own seed, so a resumed run sees the batches that it would have seen.
        random = np.random.default_rng([run.seed, step])
        torch.manual_seed(random.integers(2**63))
        for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
            group["lr"] = peak * learning_rate_share(step, run.steps)
        optimizer.zero_grad()
        torch.autograd.backward(loss_of_batch(random))
        nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT)
        optimizer.step()
        if step + 1 == run.steps or time.monotonic() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            _save(network, optimizer, step + 1, run.checkpoint)
            saved_at = time.monotonic()
    network.eval()


def _save(network: nn.Module, optimizer: torch.optim.Optimizer, steps: int, path: Path) -> None:
    state = {
        "network": network.state_dict(),
        "optimizer": optimizer.state_dict(),
        "steps_done": steps,
    }
    unfinished = path.with_suffix(".partial")
    torch.save(state, unfinished)
    unfinished.replace(path)
