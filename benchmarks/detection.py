"""How well heads are found: python -m benchmarks.detection DATA [val]

DATA holds the public photos that the model card describes. WHICHCAT_MODELS chooses the model.
Settings are chosen with `val`, which leaves the test sets alone.
"""

import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from bot.cli.commands.running import open_vision
from bot.settings import Settings
from core.evaluation.detection import FOUND_OVERLAP, detection_scores
from core.images.files import photos_in
from core.images.photos import decode, to_jpeg
from core.recognition.vision import Vision
from core.retraining.labels import read_labelled
from models.heads import Box, Head, Species

ROOM = (1280, 960)
TURNS = (20, -40, 90, 180)

Boxed = tuple[Image.Image, Box]


def cut_to(share: float) -> Callable[[Image.Image, Box], Boxed]:
    """A frame of `share` times the head's box, at 640 px."""

    def cut(photo: Image.Image, head: Box) -> Boxed:
        x, y = head.centre
        frame = head.moved(-x, -y).scaled(share, share).moved(x, y)
        close = ImageOps.contain(photo.crop(frame), (640, 640))
        return close, Box(0, 0, *close.size)

    return cut


def behind_mesh(photo: Image.Image, head: Box) -> Boxed:
    """A trap's wires are an inch apart, which is about a quarter of a head."""
    scale = 640 / max(photo.size)
    caged, gap = ImageOps.scale(photo, scale), head.width * scale / 4
    draw = ImageDraw.Draw(caged)
    for offset in np.arange(gap / 3, 640, gap).tolist():
        for line in ((offset, 0, offset, 640), (0, offset, 640, offset)):
            draw.line(line, (150, 152, 155), max(1, round(gap / 8)))
    return caged, head.scaled(scale, scale)


def at_night(photo: Image.Image, head: Box) -> Boxed:
    grey = np.asarray(photo.convert("L").filter(ImageFilter.GaussianBlur(head.width / 150)))
    grainy = 0.6 * grey + np.random.default_rng(0).normal(0, 6, grey.shape)
    return Image.fromarray(grainy.clip(0, 255).astype(np.uint8)).convert("RGB"), head


def blurred(photo: Image.Image, head: Box) -> Boxed:
    return photo.filter(ImageFilter.GaussianBlur(0.025 * head.width)), head


class Bench:
    def __init__(self, data: Path, vision: Vision, split: str) -> None:
        self.data, self.vision, self.split = data, vision, split
        self.faces = [
            (picture, [replace(head, box=head.box.scaled(*picture.size)) for head in photo.heads])
            for photo in read_labelled(data / "faces")
            if photo.split == split
            for picture in [decode(photo.path.read_bytes()).pixels]
        ]
        self.cats = [
            (picture, heads[0].box)
            for picture, heads in self.faces
            if [head.species for head in heads] == [Species.CAT]
        ]
        self.rooms = [ImageOps.fit(picture, ROOM) for picture, heads in self.faces if not heads]

    def cat_at(self, photo: Image.Image, box: Box) -> Head | None:
        sight = self.vision.look(to_jpeg(photo))
        scale, frame = photo.width / sight.photo.pixels.width, Box(0, 0, *photo.size)
        for head in sight.of(Species.CAT):
            found = head.box.scaled(scale, scale).within(frame)
            if found.overlap(box) >= FOUND_OVERLAP:
                return replace(head, box=found)
        return None

    def show_found(self, label: str, cats: Sequence[Boxed]) -> None:
        overlaps = [
            head.box.overlap(box) for photo, box in cats if (head := self.cat_at(photo, box))
        ]
        print(f"{label}: {len(overlaps)} of {len(cats)}, at an overlap of {np.mean(overlaps):.3f}")

    def labelled(self) -> None:
        for name, share in detection_scores(self.vision.detector, self.faces).items():
            print(f"{name}: {share:.1%}")
        self.show_found("Plain cats", self.cats)

    def folders(self) -> None:
        names = ["identity/val-dogs", "identity/val-feeder"]
        if self.split == "test":
            names = ["identity/test-dogs", "people/test", "not-cats"]
        for name in names:
            sights = [
                self.vision.look(path.read_bytes()).heads for path in photos_in(self.data / name)
            ]
            seen = Counter(kind for heads in sights for kind in {head.species for head in heads})
            counts = ", ".join(f"a {species} in {seen[species]}" for species in Species)
            print(f"{name}, {len(sights)} photos: {counts}")

    def hard(self) -> None:
        kinds = {
            "Fills the frame": cut_to(1),
            "Overflows the frame": cut_to(0.75),
            "Behind a mesh": behind_mesh,
            "Night-like": at_night,
            "Blurred": blurred,
        }
        for kind, harden in kinds.items():
            self.show_found(kind, [harden(*cat) for cat in self.cats])

    def small(self) -> None:
        for width in (100, 60, 40):
            scenes = [self.in_room(number, width) for number in range(len(self.cats))]
            self.show_found(f"{width} px in {ROOM[0]}", scenes)
        scenes = [self.in_room(number, 70) for number in range(len(self.cats))]
        for number, (scene, _) in enumerate(scenes):
            scene.paste(ImageOps.contain(self.cats[number - 1][0], (640, 960)), (640, 0))
        self.show_found("70 px beside a larger cat", scenes)

    def in_room(self, number: int, width: int) -> Boxed:
        """The head is in the room's left half."""
        (photo, head), scene = self.cats[number], self.rooms[number % len(self.rooms)].copy()
        scale = width / head.width
        head = head.scaled(scale, scale)
        centre = np.random.default_rng(number).uniform((100, 100), (540, 860))
        left, top = (centre - head.centre).astype(int).tolist()
        scene.paste(ImageOps.scale(photo, scale), (left, top))
        return scene, head.moved(left, top)

    def turned(self) -> None:
        """A turned photo should give the same portrait as the plain one."""
        plain = [(photo, head) for photo, box in self.cats if (head := self.cat_at(photo, box))]
        for degrees in TURNS:
            tilts, sizes = [], []
            for photo, head in plain:
                turned = photo.rotate(-degrees, Image.Resampling.BICUBIC, True, fillcolor="grey")
                for found in self.vision.look(to_jpeg(turned)).of(Species.CAT)[:1]:
                    miss = math.degrees(found.tilt - head.tilt) - degrees
                    tilts.append(abs(math.remainder(miss, 360)))
                    sizes.append(abs(math.log(found.box.size / head.box.size)))
            print(
                f"Turned by {degrees}: {len(tilts)} of {len(plain)}, with median errors of "
                f"{np.median(tilts):.1f} degrees and {np.median(sizes):.1%} in size; "
                f"{sum(tilt > 20 for tilt in tilts)} are over 20 degrees off"
            )


if __name__ == "__main__":
    split = "val" if "val" in sys.argv[2:] else "test"
    bench = Bench(Path(sys.argv[1]), open_vision(Settings.load()), split)
    for part in (bench.labelled, bench.folders, bench.hard, bench.small, bench.turned):
        part()
