"""The part of the detector's recipe that wants a GPU. It needs only the packs and torch."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch

from models.training.detector import Lesson, train_detector
from models.training.detector_network import DetectorNetwork
from models.training.loop import Run, TrackSteps
from recipes.packs import read_pack, uncompressed

START, TRAINED = "start.pt", "trained.pt"
# The feeders' frames are few, and nothing else shows their view.
REPEATS = {"feeder": 4, "people-and-rooms": 2}
LESSON = Lesson(
    steps=30_000,
    learning_rate=2e-3,
    averaged_steps=500,
    scenes_in_batch=128,
    workers=min(12, os.cpu_count() or 1) - 1,
)


def train(work: Path, track: TrackSteps, seconds: float = math.inf) -> None:
    photos = []
    with ThreadPoolExecutor() as pool:
        for pack in sorted(work.glob("*.zip")):
            photos += list(pool.map(uncompressed, read_pack(pack))) * REPEATS.get(pack.stem, 1)
    network = DetectorNetwork(pretrained=False)
    network.load_state_dict(torch.load(work / START))
    run = Run(LESSON.steps, 0, work / "checkpoint.pt", track, seconds)
    torch.save(train_detector(network, photos, LESSON, run).state_dict(), work / TRAINED)
