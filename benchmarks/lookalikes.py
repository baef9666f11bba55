"""Prints every figure in docs/lookalikes.md: python -m benchmarks.lookalikes DATA [SHEETS]

DATA holds the public photos that the model card describes. WHICHCAT_MODELS chooses the function.
With SHEETS, it writes the pictures for a blind judgement into that folder, and their key.
"""

import csv
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from bot.cli.commands.running import open_vision
from bot.settings import Settings
from core.evaluation.lookalikes import closest_in_group, rankings, steadiness
from core.images.files import photos_in, read_photo
from core.lookalikes.shelves import PETS, PetIndex
from models import looks
from models.heads import Species
from models.lookalike import LookalikeModel
from models.portraits import MARGIN
from recipes.affine import Array
from recipes.lookalike_traits import HAIR_COLOURS, breed_of

HAIR_LABELS = Path(__file__).with_name("test_people_hair.csv")
SEARCHED = 100_000
JUDGED, JUDGED_A_SHEET, TILE = 60, 15, 160
DARKENING = 0.6
CHEEKS = (np.abs(looks.ACROSS) < 0.35) & (looks.DOWN > -0.05) & (looks.DOWN < 0.2)


@dataclass(frozen=True)
class Heads:
    photos: list[Path]
    portraits: list[Image.Image]
    features: Array
    vectors: Array


class Bench:
    def __init__(self, data: Path) -> None:
        self.vision = open_vision(Settings.load())
        self.model = LookalikeModel.beside(self.vision.model.path)
        self.probe = self.model.readout.hair_probe
        faces = data / "faces/images"
        self.oxford = sorted(faces.glob("test/oxford*"))
        # The shipped function was fitted on every fourth photo, from the first: none of these.
        others = [
            *sorted(faces.glob("val/oxford*")),
            *sorted(faces.glob("train/auto*"))[2::4],
            *sorted(faces.glob("train/breedcat*"))[2::8],
        ]
        self.pets = self.read(self.oxford + others, *PETS)
        self.people = self.read(photos_in(data / "people/test"), Species.HUMAN)
        self.names = np.array([photo.parent.name for photo in self.people.photos])
        self.best = rankings(self.people.vectors, self.pets.vectors, 1)[:, 0]
        self.coats = self.pets.features[:, looks.COAT_COLOUR][:, 0]

    def read(self, photos: Sequence[Path], *species: Species) -> Heads:
        found = {}
        for photo in photos:
            sight = self.vision.look(read_photo(photo))
            if heads := sight.of(*species):
                found[photo] = sight.portrait(heads[0])
        features = np.stack([self.model.features(each, species[0]) for each in found.values()])
        vectors = np.stack([self.model.readout.vector(row, species[0]) for row in features])
        print(f"Found a head in {len(found)} of {len(photos)} photos", flush=True)
        return Heads(list(found), list(found.values()), features, vectors)

    def breeds(self) -> None:
        rows = [row for row, photo in enumerate(self.pets.photos) if photo in self.oxford]
        breeds = np.array([breed_of(self.pets.photos[row]) for row in rows])
        right = closest_in_group(self.pets.vectors[rows], breeds) * len(rows)
        print(f"Closest has the same breed: {right / len(self.oxford):.1%} of {len(self.oxford)}")

    def hair_and_skin(self) -> None:
        coat = self.coats[self.best]
        views = map(looks.view_of, self.people.portraits)
        skin = np.array([looks.colours_of(view)[CHEEKS, 0].mean() for view in views])
        with HAIR_LABELS.open(newline="") as file:
            labels = dict(csv.reader(file))
        hairs = {
            "pixels": self.people.features[:, looks.HAIR_COLOUR][:, 0],
            "labels": np.array([HAIR_COLOURS[labels[name]][0] for name in self.names]),
        }
        for source, hair in hairs.items():
            print(
                f"Coat lightness, with hair from {source}: "
                f"against hair given skin {_partial_correlation(coat, hair, skin):+.2f}, "
                f"against skin given hair {_partial_correlation(coat, skin, hair):+.2f}"
            )

    def darkening(self) -> None:
        """Correlations can hide behind each other, so this changes one thing in each photo."""
        _, rows = np.unique(self.names, return_index=True)
        face = np.hypot(looks.ACROSS / 0.55, (looks.DOWN - 0.05) / 0.75) < 1
        for part in ("skin", "hair"):
            vectors = []
            for row in rows:
                portrait = self.people.portraits[row]
                hair = looks.patches_of(self.model.backbone, portrait).hair(self.probe)
                darker = _darkened(portrait, hair if part == "hair" else face * (1 - hair))
                vectors.append(self.model.vector(darker, Species.HUMAN))
            after = rankings(np.stack(vectors), self.pets.vectors, 1)[:, 0]
            change = self.coats[after] - self.coats[self.best[rows]]
            print(
                f"With the {part} {1 - DARKENING:.0%} darker, coat lightness changes by "
                f"{change.mean():+.3f} ± {change.std() / len(change) ** 0.5:.3f}"
            )

    def search_time(self) -> None:
        random = np.random.default_rng(0)
        vectors = random.choice(self.pets.vectors, SEARCHED)
        vectors += random.normal(0, 0.02, vectors.shape).astype(np.float32)
        index, times = PetIndex(np.arange(SEARCHED), vectors), []
        for query in self.people.vectors:
            start = time.perf_counter()
            index.nearest(query, 60)
            times.append(1000 * (time.perf_counter() - start))
        median, slow = np.percentile(times, [50, 95])
        print(f"Search of {SEARCHED:,} pets: median {median:.1f} ms, 95th centile {slow:.1f} ms")

    def write_sheets(self, folder: Path) -> None:
        """Each face stands between its match and a random pet. The sides differ in every run."""
        random, key = np.random.default_rng(), []
        folder.mkdir(parents=True, exist_ok=True)
        rows = np.unique(self.names, return_index=True)[1][:JUDGED]
        for start in range(0, JUDGED, JUDGED_A_SHEET):
            sheet = Image.new("RGB", (3 * (3 * TILE + 40), 5 * (TILE + 24)), "white")
            for place, row in enumerate(rows[start : start + JUDGED_A_SHEET]):
                other = random.choice(np.delete(np.arange(len(self.coats)), self.best[row]))
                left, right = random.permutation([self.best[row], other])
                key.append("L" if left == self.best[row] else "R")
                x, y = place % 3 * (3 * TILE + 40), place // 3 * (TILE + 24)
                pets = self.pets.portraits
                for step, tile in enumerate((pets[left], self.people.portraits[row], pets[right])):
                    sheet.paste(tile.resize((TILE, TILE)), (x + step * TILE, y + 22))
                ImageDraw.Draw(sheet).text((x, y), str(len(key)), 0, ImageFont.load_default(18))
            sheet.save(folder / f"{start + 1}.png")
        (folder / "key.txt").write_text("".join(key))


def _partial_correlation(first: Array, second: Array, given: Array) -> float:
    precision = np.linalg.inv(np.corrcoef([first, second, given]))
    return float(-precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]))


def _darkened(portrait: Image.Image, patches: Array) -> Image.Image:
    side = round(portrait.width * looks.CROP / MARGIN)
    cover = Image.fromarray((255 * patches).astype(np.uint8).reshape(looks.PATCHES, -1))
    mask = Image.new("L", portrait.size)
    mask.paste(cover.resize((side, side)), ((portrait.width - side) // 2,) * 2)
    return Image.composite(portrait.point(lambda level: level * DARKENING), portrait, mask)


def main(data: Path, sheets: Path | None = None) -> None:
    bench = Bench(data)
    print(steadiness(bench.people.vectors, bench.names, bench.pets.vectors))
    if sheets:
        bench.write_sheets(sheets)
    bench.breeds()
    bench.search_time()
    bench.darkening()
    bench.hair_and_skin()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
