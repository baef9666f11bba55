"""The embedder's losses. Each takes unit vectors and their animals' labels."""

from collections.abc import Callable

import torch
from pytorch_metric_learning import distances, losses
from pytorch_metric_learning.utils.loss_and_miner_utils import get_all_pairs_indices
from torch import Tensor

from models.metric import CONTRASTIVE_MARGIN, TRIPLET_MARGIN

Loss = Callable[[Tensor, Tensor], Tensor]

TEMPERATURE = 0.07


def supcon() -> Loss:
    """InfoNCE with every other photo of the same animal as a positive."""
    loss: Loss = losses.SupConLoss(temperature=TEMPERATURE)
    return loss


def triplet(alpha: float) -> Loss:
    """The mean over a batch's triplets that break the margin, plus the regulariser."""
    all_triplets: Loss = losses.TripletMarginLoss(margin=TRIPLET_MARGIN)
    return lambda vectors, labels: (
        all_triplets(vectors, labels) + alpha * orthogonality(vectors, labels)
    )


def orthogonality(vectors: Tensor, labels: Tensor) -> Tensor:
    """Spreads different animals as random points on the sphere are (Zhang and others, 2017)."""
    dots = (vectors @ vectors.T)[labels[:, None] != labels]
    if not len(dots):
        return dots.sum()
    return dots.mean().square() + (dots.square().mean() - 1 / vectors.shape[1]).relu()


def contrastive() -> Loss:
    """The mean of D²/2 over matching pairs, plus that of max(0, margin - D)²/2 over the others."""
    # The library's own contrastive loss does not square its hinge, as the published one does.
    euclidean = distances.LpDistance()

    def loss(vectors: Tensor, labels: Tensor) -> Tensor:
        apart = euclidean(vectors)
        anchors, positives, others, negatives = get_all_pairs_indices(labels)
        misses = apart[anchors, positives], (CONTRASTIVE_MARGIN - apart[others, negatives]).relu()
        return torch.stack([miss.square().sum() / (2 * max(1, len(miss))) for miss in misses]).sum()

    return loss
