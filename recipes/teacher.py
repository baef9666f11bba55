"""The teacher: networks that are together too large to serve, joined into one vector."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.training.batches import Batches
from models.training.embedder_networks import DinoEmbedder
from models.training.loop import Run, fit, mixed_precision
from models.training.losses import supcon
from recipes.heads import Heads
from recipes.validation import CATS, Embed, embedding, vectors_of
from recipes.views import as_input, framed, worn

SIDE = 224
TUNING_HARDSHIP = 0.4


class LargeEmbedder(DinoEmbedder):
    BACKBONE = "vit_large_patch14_dinov2.lvd142m"
    LEARNING_BLOCKS = 16
    RATE_DECAY = 0.92


def tune(network: DinoEmbedder, heads: Heads, looks: Tensor, rate: float, run: Run) -> None:
    """Supervised contrastive training. By `looks`, a vector for each head, it meets look-alikes."""

    def pool(*groups: str) -> tuple[list[np.ndarray], Batches]:
        rows = heads.rows(*groups)
        animals = [rows[heads.animals[rows] == each] for each in np.unique(heads.animals[rows])]
        means = np.stack([on_cpu[photos].mean(0) for photos in animals])
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        return animals, Batches(list(map(len, animals)), means)

    on_cpu, loss = looks.cpu().numpy(), supcon()
    cats = pool("train-cats", "train-feeder", "single-cats")
    pools = cats, cats, cats, pool("train-dogs")

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        rows = np.array(
            [
                animals[pick.animal][pick.photo]
                for animals, batches in pools
                for pick in batches.draw(random)
            ]
        )
        views = worn(framed(heads.pictures(rows), network.side, jitter=1.2), TUNING_HARDSHIP)
        with mixed_precision(views.device):
            vectors = network(as_input(views))
        return loss(vectors, torch.from_numpy(heads.animals[rows]).to(views.device))

    network.train().requires_grad_(False)
    groups = [
        {"params": list(module.requires_grad_().parameters()), "lr": rate * share}
        for module, share in network.rate_shares()
    ]
    fit(network, torch.optim.AdamW(groups, weight_decay=0, fused=True), loss_of_batch, run)


def whitening(
    vectors: Tensor, heads: Heads, shrinkage: float = 0.3, dogs: float = 0.3, nuisance: float = 1
) -> tuple[Tensor, Tensor]:
    """The centre and the matrix that play down what varies between photos of one animal."""

    def within(*groups: str) -> Tensor:
        rows = heads.rows(*groups)
        labels = np.unique(heads.animals[rows], return_inverse=True)[1]
        members = functional.one_hot(torch.from_numpy(labels)).to(vectors)
        means = members.T @ vectors[rows] / members.sum(0)[:, None]
        return (vectors[rows] - members @ means).T.cov()

    spread = within("train-cats", "train-feeder").lerp(within("train-dogs"), dogs)
    sphere = torch.eye(len(spread), device=spread.device) * spread.trace() / len(spread)
    centre = vectors[heads.rows("train-cats", "train-feeder", "single-cats")].mean(0)
    # Being a dog, or being seen by a feeder's camera, says nothing about which animal it is.
    offsets = torch.stack(
        [vectors[heads.rows(group)].mean(0) - centre for group in ("train-dogs", "train-feeder")]
    )
    spread = spread.lerp(sphere, shrinkage) + nuisance * offsets.T @ offsets
    variances, directions = torch.linalg.eigh(spread)
    return centre, directions / variances.sqrt()


def main_directions(vectors: Tensor, numbers: int) -> Tensor:
    directions: Tensor = torch.linalg.eigh(vectors.T @ vectors)[1][:, -numbers:]
    return directions


def joined(networks: Sequence[DinoEmbedder], heads: Heads, numbers: int) -> Embed:
    """Their whitened unit vectors end to end, cut to the main directions."""
    members = [embedding(network, network.side) for network in networks]
    everyone = np.arange(len(heads.groups))
    whitenings = [whitening(vectors_of(member, heads, everyone), heads) for member in members]

    def whole(portraits: Tensor) -> Tensor:
        parts = zip(members, whitenings, strict=True)
        white = [(member(portraits) - centre) @ matrix for member, (centre, matrix) in parts]
        return torch.cat([functional.normalize(part) for part in white], 1)

    directions = main_directions(vectors_of(whole, heads, heads.rows(*CATS, "train-dogs")), numbers)
    return lambda portraits: functional.normalize(whole(portraits) @ directions)
