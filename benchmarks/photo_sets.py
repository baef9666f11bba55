"""The test photos, embedded once, on which the accuracy figures are measured."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from core.evaluation.household import Plan, household_test
from core.evaluation.samples import Samples, embed_photos
from core.images.files import photos_by_animal
from core.progress import unwatched
from core.recognition.vision import Vision
from models.heads import Species
from models.runtime import Floats

TEST_SETS = ("test-instagram", "test-households")


def show(label: str, shares: dict[str, float]) -> None:
    print(
        f"{label}:", ", ".join(f"{name} {share:.2%}" for name, share in shares.items()), flush=True
    )


def unseen_cats(data: Path) -> dict[str, list[Path]]:
    return {
        f"{name}/{cat}": paths
        for name in TEST_SETS
        for cat, paths in photos_by_animal(data / "identity" / name).items()
    }


def part_of(pooled: Samples, name: str) -> Samples:
    return pooled[np.flatnonzero(np.char.startswith(pooled.cats, name))]


class PhotoSets:
    def __init__(self, data: Path, vision: Vision) -> None:
        self.data, self.vision = data, vision
        self.metric, self.rules = vision.metric, vision.rules
        self.random = np.random.default_rng(0)
        self.pooled = self.embed(unseen_cats(data))
        self.sets = {name: part_of(self.pooled, name) for name in TEST_SETS}

    def embed(self, photos: dict[str, list[Path]]) -> Samples:
        return embed_photos(self.vision, photos, unwatched)[0]

    def main_cat(self, file: bytes) -> Floats | None:
        sight = self.vision.look(file)
        return next((self.vision.embed(sight, head) for head in sight.of(Species.CAT)), None)

    def seen_again(self, samples: Samples, found: Iterable[Floats | None]) -> Samples:
        """With another vector for each photo, or none where no head was found."""
        blank = np.zeros_like(samples.points.vectors[0])
        vectors = np.stack([blank if vector is None else vector for vector in found])
        return replace(samples, has_head=vectors.any(axis=1), points=self.metric.place(vectors))

    def test(self, samples: Samples, plan: Plan) -> dict[str, float]:
        return asdict(household_test(samples, self.metric, self.rules, plan))
