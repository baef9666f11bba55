"""Trains the embedder's student, on a GPU: python -m recipes.embedder PORTRAITS RELEASED WORK

PORTRAITS comes from `recipes.portraits`, and RELEASED is release 0.3.0's embedder.onnx.
"""

import sys
from pathlib import Path

import numpy as np

from models.training.embedder_networks import DinoEmbedder, Projected
from models.training.loop import Run, best_device
from recipes.distillation import Portraits, describe, distil
from recipes.heads import Heads
from recipes.released import released_embedder
from recipes.student import MergingEmbedder
from recipes.teacher import SIDE, LargeEmbedder, joined, tune
from recipes.validation import embedding, validate, vectors_of

NUMBERS = 384
FINE_BLOCKS = 4
TUNING_STEPS, TUNING_RATE = 300, 3e-5
SETS, STEPS, RATE = 800, 8_000, 4e-4


def train_student(portraits: Path, released_file: Path, work: Path) -> Projected:
    def run(name: str, steps: int) -> Run:
        return Run(steps, 0, work / f"{name}.pt", lambda numbers, _: numbers)

    device, heads = best_device(), Heads.unpack(portraits)
    released = released_embedder(released_file).to(device)
    small = released.embedder
    assert isinstance(small, DinoEmbedder)
    stock, tuned = (LargeEmbedder(SIDE).to(device) for _ in range(2))
    looks = vectors_of(embedding(released, small.side), heads, np.arange(len(heads.groups)))
    tune(tuned, heads, looks, TUNING_RATE, run("teacher", TUNING_STEPS))
    targets = describe(joined([small, stock, tuned], heads, NUMBERS), Portraits(heads), SETS)

    start = np.random.default_rng(0).normal(0, 0.02, (2 * small.vit.embed_dim, NUMBERS))
    matrix = start.astype(np.float32)
    student = Projected(MergingEmbedder(small, FINE_BLOCKS), np.zeros_like(matrix[:, 0]), matrix)
    distil(student.to(device), Portraits(heads), targets, RATE, run("student", STEPS))
    for name, network in (("Released", released), ("Student", student)):
        print(name, validate(network, small.side, heads))
    return student.cpu()


if __name__ == "__main__":
    train_student(*map(Path, sys.argv[1:]))
