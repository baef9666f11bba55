"""Trains an embedder on portraits of known animals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from models.manifest import EmbedderSettings
from models.metric import unit
from models.portraits import from_jpeg, middle_of
from models.runtime import Floats
from models.training.batches import Batches, Pick
from models.training.embedder_networks import EmbedderNetwork
from models.training.loop import Run, TrackSteps, best_device, fit, mixed_precision
from models.training.losses import Loss
from models.training.pixels import as_batch
from models.training.views import random_view

PICTURES_AT_ONCE = 16

Animal = Sequence[bytes]
"""One animal's portraits, as JPEG."""


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    settings: EmbedderSettings
    loss: Loss
    learning_rate: float
    views_of_photo: int | None = None
    """With a fixed number of views, each passes through the frozen layers only once."""


def train_embedder(
    network: EmbedderNetwork,
    animals: Sequence[Animal],
    looks: Floats | None,
    hyperparameters: Hyperparameters,
    run: Run,
) -> None:
    """`looks` has a unit vector for each animal, by which batches of neighbours are drawn."""
    device = best_device()
    network.to(device).train().requires_grad_(False)
    groups = [
        {
            "params": list(module.requires_grad_().parameters()),
            "lr": hyperparameters.learning_rate * share,
        }
        for module, share in network.rate_shares()
    ]
    batches = Batches([len(animal) for animal in animals], looks)

    def view(pick: Pick, random: np.random.Generator) -> Image.Image:
        portrait = from_jpeg(animals[pick.animal][pick.photo])
        return random_view(portrait, hyperparameters.settings, random)

    @cache
    def fixed_view(pick: Pick, number: int) -> Tensor:
        random = np.random.default_rng([run.seed, pick.animal, pick.photo, number])
        return network.frozen(as_batch([view(pick, random)]).to(device)).cpu()

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        batch = batches.draw(random)
        with mixed_precision(device):
            if views := hyperparameters.views_of_photo:
                numbered = enumerate(batch, int(random.integers(views)))
                hidden = torch.cat([fixed_view(pick, number % views) for number, pick in numbered])
            else:
                hidden = network.frozen(as_batch(view(pick, random) for pick in batch).to(device))
            vectors = network.learning(hidden.to(device))
        labels = torch.tensor([pick.animal for pick in batch], device=device)
        return hyperparameters.loss(functional.normalize(vectors.float()), labels)

    fit(network, torch.optim.AdamW(groups, weight_decay=0, fused=True), loss_of_batch, run)
    network.cpu()


def embed_in_torch(
    network: EmbedderNetwork,
    portraits: Sequence[bytes],
    settings: EmbedderSettings,
    track: TrackSteps,
) -> Floats:
    device = best_device()
    network.to(device).eval()
    vectors = []
    for start in track(range(0, len(portraits), PICTURES_AT_ONCE), "Embedding heads"):
        pixels = as_batch(network_inputs(portraits[start : start + PICTURES_AT_ONCE], settings))
        with torch.no_grad(), mixed_precision(device):
            vectors.append(network(pixels.to(device)).float().cpu().numpy())
    network.cpu()
    return unit(np.concatenate(vectors))


def network_inputs(portraits: Sequence[bytes], settings: EmbedderSettings) -> list[Image.Image]:
    return [middle_of(from_jpeg(portrait), settings.crop, settings.side) for portrait in portraits]
