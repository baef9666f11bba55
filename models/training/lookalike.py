"""Trains one map for people and pets alike with the contrastive loss, as Face Ventura does."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.runtime import Floats
from models.training.loop import Run, fit, seed_torch
from models.training.losses import contrastive

NUMBERS = 32
GROUPS_IN_BATCH = 48
PHOTOS_OF_GROUP = 4
DROPOUT = 0.3
LEARNING_RATE = 1e-3
SMALLEST_SPREAD = 1e-3


def train_rows(features: Floats, groups: NDArray[np.intp], run: Run) -> Floats:
    """Photos of one group match, and no others do. Each row of the result ends in its bias."""
    centre, spread = features.mean(axis=0), features.std(axis=0) + SMALLEST_SPREAD
    inputs, labels = torch.from_numpy((features - centre) / spread), torch.from_numpy(groups)
    members = np.split(groups.argsort(kind="stable"), np.bincount(groups).cumsum()[:-1])
    seed_torch(run.seed)
    linear, loss = nn.Linear(features.shape[1], NUMBERS), contrastive()

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        drawn = random.permutation(len(members))[:GROUPS_IN_BATCH]
        rows = np.hstack([random.permutation(members[group])[:PHOTOS_OF_GROUP] for group in drawn])
        vectors = functional.normalize(linear(functional.dropout(inputs[rows], DROPOUT)))
        return loss(vectors, labels[rows])

    fit(linear, torch.optim.AdamW(linear.parameters(), LEARNING_RATE), loss_of_batch, run)
    weights = linear.weight.detach().numpy() / spread
    return np.column_stack([weights, linear.bias.detach().numpy() - weights @ centre])
