"""What the half-size decode and the scout cost: python -m benchmarks.shortcuts DATA"""

import sys
from functools import partial
from pathlib import Path

from PIL import Image

from benchmarks.accuracy import Bench, show
from benchmarks.speed.samples import TELEGRAM_SIDE, enlarged
from bot.cli.commands.running import open_vision
from bot.settings import Settings
from core.evaluation.household import Plan
from core.images.photos import decode
from core.recognition.vision import Sight, Vision
from models.detector import Detector
from models.heads import Species
from models.manifest import DETECTOR
from models.runtime import Floats, load_network


def in_full(vision: Vision, detector: Detector, file: bytes) -> Floats | None:
    photo = decode(file, TELEGRAM_SIDE)
    sight = Sight(photo, detector.find(photo.pixels))
    cats = sight.of(Species.CAT)
    return vision.embed_portrait(sight.portrait(cats[0])) if cats else None


def main(data: Path) -> None:
    bench = Bench(data, open_vision(Settings.load()))
    files = [enlarged(Image.open(path), TELEGRAM_SIDE) for path in bench.pooled.paths]
    vision, model = bench.vision, bench.vision.model
    without_scout = Detector(load_network(model.path / DETECTOR), model.manifest.detector)
    ways = {
        "usual": bench.main_cat,
        "in full": partial(in_full, vision, vision.detector),
        "in full, without the scout": partial(in_full, vision, without_scout),
    }
    for label, embed in ways.items():
        show(label, bench.test(bench.seen_again(bench.pooled, map(embed, files)), Plan()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
