"""What the half-size decode and the small portrait cost: python -m benchmarks.shortcuts DATA"""

import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy import Bench, show
from benchmarks.speed.samples import TELEGRAM_SIDE, enlarged
from bot.cli.running import open_vision
from bot.settings import Settings
from core.evaluation.household import Plan, household_test
from core.photos import decode
from core.vision import Sight, Vision
from models.heads import Species
from models.runtime import Floats


def usual(vision: Vision, file: bytes) -> list[Floats]:
    sight = vision.look(file)
    return [vision.embed(sight, head) for head in sight.of(Species.CAT)[:1]]


def in_full(vision: Vision, file: bytes) -> list[Floats]:
    photo = decode(file, TELEGRAM_SIDE)
    sight = Sight(photo, vision.detector.find(photo.pixels))
    return [vision.embed_portrait(sight.portrait(head)) for head in sight.of(Species.CAT)[:1]]


def main(data: Path) -> None:
    bench = Bench(data, open_vision(Settings.load()))
    samples = bench.pooled
    files = [enlarged(Image.open(path), TELEGRAM_SIDE) for path in samples.paths]
    for embed in (usual, in_full):
        vectors = np.zeros_like(samples.points.vectors)
        for row, file in enumerate(files):
            for vector in embed(bench.vision, file):
                vectors[row] = vector
        seen = replace(samples, has_head=vectors.any(axis=1), points=bench.metric.place(vectors))
        show(embed.__name__, asdict(household_test(seen, bench.metric, bench.rules, Plan())))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
