"""A quick stand-in for the household test, by which teachers and students are chosen."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from models.training.loop import mixed_precision
from recipes.heads import Heads
from recipes.views import Change, as_input, at_night, framed

AT_ONCE = 256
NEIGHBOURS = 30
DRAWS = 20
ANCHORS = 3
# For each registered animal, so ten times as many in a household.
STRANGERS_PASSING = (0.001, 0.002, 0.004)
CATS = ("train-cats", "train-feeder", "single-cats")

Embed = Callable[[Tensor], Tensor]
"""From portraits to unit vectors."""


def embedding(network: nn.Module, side: int, change: Change = lambda views: views) -> Embed:
    @torch.no_grad()
    def embed(portraits: Tensor) -> Tensor:
        pixels = as_input(change(framed(portraits, side)))
        with mixed_precision(portraits.device):
            return functional.normalize(network.eval()(pixels).float())

    return embed


def vectors_of(embed: Embed, heads: Heads, rows: NDArray[np.intp]) -> Tensor:
    starts = range(0, len(rows), AT_ONCE)
    return torch.cat([embed(heads.pictures(rows[start : start + AT_ONCE])) for start in starts])


def validate(network: nn.Module, side: int, heads: Heads) -> dict[str, float]:
    torch.manual_seed(0)
    everyone = np.arange(len(heads.groups))
    day = vectors_of(embedding(network, side), heads, everyone)
    night = vectors_of(embedding(network, side, at_night), heads, everyone)
    return scores_by_day(day, heads) | {
        "night": named_right(night, night, heads, "val-cats", CATS),
        "day to night": named_right(day, night, heads, "val-cats", CATS),
    }


def scores_by_day(vectors: Tensor, heads: Heads) -> dict[str, float]:
    backgrounds = {"val-cats": CATS, "val-feeder": CATS, "val-dogs": ("train-dogs",)}
    return {
        group: named_right(vectors, vectors, heads, group, others)
        for group, others in backgrounds.items()
    }


def named_right(
    registered: Tensor, asked: Tensor, heads: Heads, group: str, background: tuple[str, ...]
) -> float:
    """The share of the group's photos that pass for their own animal while few strangers do."""

    def crowding(vectors: Tensor, sample: Tensor) -> Tensor:
        return (vectors @ sample[heads.rows(*background)].T).topk(NEIGHBOURS).values.mean(1)

    rows, random = heads.rows(group), np.random.default_rng(0)
    labels = heads.animals[rows]
    animals = np.flatnonzero(np.bincount(labels) >= ANCHORS)
    is_own = labels[:, None] == animals
    own, strangers = [], []
    for _ in range(DRAWS):
        is_anchor = np.zeros_like(is_own)
        for column, photos in enumerate(map(np.flatnonzero, is_own.T)):
            is_anchor[random.permutation(photos)[1 : 1 + ANCHORS], column] = True
        means = functional.normalize(asked.new_tensor(is_anchor.T) @ registered[rows])
        likeness = 2 * asked[rows] @ means.T - crowding(means, registered)
        likeness -= crowding(asked[rows], asked)[:, None]
        own.append(likeness.cpu().numpy()[is_own & ~is_anchor])
        strangers.append(likeness.cpu().numpy()[~is_own])
    thresholds = np.quantile(np.concatenate(strangers), 1 - np.array(STRANGERS_PASSING))
    return float((np.concatenate(own)[:, None] > thresholds).mean())
