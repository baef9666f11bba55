"""The student sees a worn view of an animal, and learns the teacher's vector of the clear one."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.training.embedder_networks import Projected
from models.training.loop import Run, fit, mixed_precision
from recipes.heads import Heads
from recipes.student import MergingEmbedder
from recipes.validation import Embed
from recipes.views import as_input, framed, invented, worn

# A set's portraits are drawn again from its number, since they would not all fit in memory.
IN_SET = {"train-cats": 58, "single-cats": 128, "train-feeder": 14, "train-dogs": 56}
SETS_A_STEP = 2
RIVAL_SETS = 64
TEMPERATURE = 0.08
RATE_DECAY = 0.9


class Portraits:
    """Numbered sets of real and invented animals."""

    def __init__(self, heads: Heads) -> None:
        self._heads = heads
        self._rows = {group: heads.rows(group) for group in IN_SET}

    def __getitem__(self, number: int) -> Tensor:
        random = np.random.default_rng(number)
        rows = [random.choice(self._rows[group], count) for group, count in IN_SET.items()]
        with torch.random.fork_rng():
            torch.manual_seed(number)
            return invented(self._heads.pictures(np.concatenate(rows)))


def describe(teacher: Embed, portraits: Portraits, sets: int) -> Tensor:
    return torch.stack([teacher(portraits[number]) for number in range(sets)])


def distil(
    student: Projected,
    portraits: Portraits,
    targets: Tensor,
    rate: float,
    run: Run,
    ranking: float = 0.1,
    hardship: float = 0.8,
) -> None:
    body = student.embedder
    assert isinstance(body, MergingEmbedder)

    def loss_of_batch(random: np.random.Generator) -> Tensor:
        numbers = random.choice(len(targets), min(RIVAL_SETS, len(targets)), replace=False).tolist()
        rivals = torch.cat([targets[number] for number in numbers])
        clear = torch.cat([portraits[number] for number in numbers[:SETS_A_STEP]])
        views = worn(framed(clear, body.side, jitter=0.8), hardship)
        wanted = rivals[: len(views)]
        with mixed_precision(views.device):
            vectors = student(as_input(views))
        vectors = vectors.float()
        # The cosine alone is content with the average of several look-alikes.
        misranking = functional.kl_div(
            (vectors @ rivals.T / TEMPERATURE).log_softmax(1),
            (wanted @ rivals.T / TEMPERATURE).log_softmax(1),
            reduction="batchmean",
            log_target=True,
        )
        loss: Tensor = 1 - (vectors * wanted).sum(1).mean() + ranking * misranking
        return loss

    shares: dict[nn.Parameter, float] = dict.fromkeys(
        body.parameters(), RATE_DECAY ** len(body.vit.blocks)
    )
    for depth, block in enumerate(reversed(body.vit.blocks)):
        shares |= dict.fromkeys(block.parameters(), RATE_DECAY**depth)
    shares |= dict.fromkeys([*body.vit.norm.parameters(), *body.merge.parameters()], 1)
    shares |= dict.fromkeys(student.projection.parameters(), 4)
    groups = [
        {
            "params": [
                each for each in shares if (shares[each], each.ndim == 2) == (share, is_matrix)
            ],
            "lr": rate * share,
            "weight_decay": 0.05 * is_matrix,
        }
        for share, is_matrix in sorted({(share, each.ndim == 2) for each, share in shares.items()})
    ]
    student.train().requires_grad_()
    fit(student, torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), loss_of_batch, run)
