"""A network four times as large, whose judgement the embedder learns to imitate.

Known cats are few, and a network soon learns them by heart. The teacher has an answer for every
head, known or not, and gives it for the clean portrait while the pupil sees a worn one.
"""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn import functional

from models.metric import unit
from models.runtime import Floats
from models.training.batches import Pick
from models.training.embedder_networks import EmbedderNetwork

RIDGE = 0.1
HEAD_RATE_SHARE = 5
IMITATION_WEIGHT = 10


class Pupil(EmbedderNetwork):
    """An embedder with a linear head into the teacher's space. The head serves only in training."""

    def __init__(
        self, network: EmbedderNetwork, vectors: Floats, answers: Sequence[Floats]
    ) -> None:
        """`answers` has the teacher's vectors for each animal, and `vectors` the network's own."""
        super().__init__()
        self.network = network
        # What an animal's photos share is its identity, and the rest is pose and light.
        self._targets = [unit(photos + photos.mean(axis=0)) for photos in answers]
        self.head = _fitted_head(vectors, np.concatenate(self._targets))

    def frozen(self, pixels: Tensor) -> Tensor:
        return self.network.frozen(pixels)

    def learning(self, hidden: Tensor) -> Tensor:
        vectors = functional.normalize(self.network.learning(hidden).float())
        with torch.autocast(hidden.device.type, enabled=False):
            imitated: Tensor = self.head(vectors)
        return imitated

    def rate_shares(self) -> list[tuple[nn.Module, float]]:
        return [*self.network.rate_shares(), (self.head, HEAD_RATE_SHARE)]

    def imitation_loss(self, vectors: Tensor, batch: Sequence[Pick]) -> Tensor:
        wanted = np.stack([self._targets[pick.animal][pick.photo] for pick in batch])
        likeness = (vectors * torch.from_numpy(wanted).to(vectors.device)).sum(1)
        return IMITATION_WEIGHT * (1 - likeness).mean()


def _fitted_head(vectors: Floats, targets: Floats) -> nn.Linear:
    """A random head's first gradients would wreck what the backbone knows."""
    fit = Ridge(alpha=RIDGE * len(vectors) * vectors.var(axis=0).mean()).fit(vectors, targets)
    head = nn.Linear(vectors.shape[1], targets.shape[1])
    head.load_state_dict({"weight": torch.tensor(fit.coef_), "bias": torch.tensor(fit.intercept_)})
    return head
