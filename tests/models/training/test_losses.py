"""Each loss against its formula, written out in plain loops."""

import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given, strategies

from models.metric import unit
from models.training import losses

NUMBERS = 4


@strategies.composite
def batches(draw):
    """Two animals or more, of which the first has two photos or more."""
    labels = [0, 0, 1, *draw(strategies.lists(strategies.integers(0, 3), max_size=6))]
    random = np.random.default_rng(draw(strategies.integers(0, 1000)))
    return unit(
        random.normal(draw(strategies.sampled_from([0, 1])), 1, (len(labels), NUMBERS))
    ), labels


def value(loss, vectors, labels):
    return float(loss(torch.tensor(vectors), torch.tensor(labels)))


def pairs(labels, same):
    return [
        (a, b)
        for a, b in itertools.permutations(range(len(labels)), 2)
        if (labels[a] == labels[b]) == same
    ]


@given(batches(), strategies.sampled_from([0, 0.3, 0.5]))
def test_triplet_loss_with_the_orthogonality_regulariser(batch, alpha):
    vectors, labels = batch
    hinges = [
        math.dist(vectors[a], vectors[p]) - math.dist(vectors[a], vectors[n]) + 0.2
        for a, p in pairs(labels, same=True)
        for n in range(len(labels))
        if labels[n] != labels[a]
    ]
    dots = np.array([vectors[a] @ vectors[b] for a, b in pairs(labels, same=False)])
    regulariser = dots.mean() ** 2 + max(0, (dots**2).mean() - 1 / NUMBERS)
    expected = np.mean([hinge for hinge in hinges if hinge > 0] or [0]) + alpha * regulariser
    assert value(losses.triplet(alpha), vectors, labels) == pytest.approx(expected, abs=1e-4)


@given(batches())
def test_contrastive_loss(batch):
    vectors, labels = batch
    matching, other = (
        [math.dist(vectors[a], vectors[b]) for a, b in pairs(labels, same)]
        for same in (True, False)
    )
    expected = np.mean([d**2 / 2 for d in matching]) + np.mean(
        [max(0, 1.4 - d) ** 2 / 2 for d in other]
    )
    assert value(losses.contrastive(), vectors, labels) == pytest.approx(expected, abs=1e-4)


@given(batches())
def test_supervised_contrastive_loss(batch):
    vectors, labels = batch
    odds = np.exp(vectors.astype(float) @ vectors.T / 0.07) * (1 - np.eye(len(labels)))
    of_anchors = [
        np.mean([-math.log(odds[a, p] / odds[a].sum()) for _, p in positives])
        for a, positives in itertools.groupby(pairs(labels, same=True), key=lambda pair: pair[0])
    ]
    # The library leaves out anchors whose loss rounds to zero, which float32 decides.
    lowest, highest = (
        np.mean(of_anchors),
        np.mean([loss for loss in of_anchors if loss > 1e-4] or [0]),
    )
    assert lowest - 1e-3 <= value(losses.supcon(), vectors, labels) <= highest + 1e-3


@pytest.mark.parametrize("loss", [losses.supcon(), losses.triplet(0.3), losses.contrastive()])
def test_identical_vectors_give_a_finite_gradient(loss):
    vectors = torch.full((4, NUMBERS), 0.5, requires_grad=True)
    loss(vectors, torch.tensor([0, 0, 1, 1])).backward()
    assert vectors.grad.isfinite().all()
