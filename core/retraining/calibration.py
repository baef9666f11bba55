"""Completes a model folder that has its networks: it writes the background and the manifest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from core.errors import SetupError
from core.evaluation.samples import Samples
from core.images.files import read_photo
from core.images.photos import decode, to_jpeg
from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.animals import main_heads
from core.retraining.night import at_night, fit_night, night_directions
from core.retraining.sharpening import choose_sharpening
from core.retraining.thresholds import Validation, fit_rules
from models.heads import Species
from models.manifest import (
    BACKGROUND,
    DetectorSettings,
    EmbedderSettings,
    ModelFolder,
    Rules,
)
from models.metric import Metric, unit
from models.runtime import Floats

NEIGHBOURS = 10
# Of each group of background photos. Every photo that is answered is compared with them all.
MOST_HEADS, MOST_NIGHT_COPIES = 4_200, 800
MOST_ALTERED = 100
NIGHT_CAMERAS = 3

Photos = Mapping[str, Sequence[Path]]


@dataclass(frozen=True, slots=True)
class Material:
    """No animal may be in both the validation sets and the background or the training."""

    validation: Photos
    """Ordinary photos of each animal."""
    harder: Sequence[Photos] = ()
    """More validation sets, each from one difficult camera or place."""
    background: Sequence[Sequence[Path]] | Metric = ()
    """Ordinary photos and then a group for each other kind, or a finished sample to take over."""
    species: Species = Species.CAT


def calibrate(
    folder: Path,
    detector: DetectorSettings,
    embedder: EmbedderSettings,
    material: Material,
    watcher: Watcher,
) -> ModelFolder:
    """Of the embedder's settings, only the side and the crop are taken as given."""
    (folder / BACKGROUND).touch()
    unset = Rules(match=(1, 1, 1), near_miss=1, same_pair=1, different_pair=1)

    def vision_with(settings: EmbedderSettings) -> Vision:
        return Vision(ModelFolder.describe(folder, detector, settings, unset))

    finder = _Heads(vision_with(embedder), material.species, watcher)
    ordinary, *harder = map(finder.of_animals, [material.validation, *material.harder])
    sharpening = choose_sharpening(
        finder.vision.embedder, ordinary.portraits, ordinary.animals, watcher.track
    )
    embedder = embedder.model_copy(update={"sharpening": sharpening})
    heads = replace(finder, vision=vision_with(embedder))

    by_day = heads.embed(ordinary.portraits)
    if isinstance(material.background, Metric):
        directions, sample = material.background.nuisance, material.background.background
    else:
        directions, sample = heads.background(material.background, by_day.shape[1])
    stored = np.concatenate([directions, sample]).astype(np.float16)
    draft = unset.model_copy(
        update={"neighbours": NEIGHBOURS, "nuisance_directions": len(directions)}
    )
    # One seed for all photos is one camera, whose ways they then have in common.
    cameras = [
        heads.embed([at_night(each, np.random.default_rng(seed)) for each in ordinary.portraits])
        for seed in range(NIGHT_CAMERAS)
    ]
    night, by_night = fit_night(Metric.of(stored, draft), by_day, cameras, ordinary.animals)
    draft = draft.model_copy(update={"night": night})
    metric = Metric.of(stored, draft)

    random = np.random.default_rng(0)
    altered = random.permutation(len(by_day))[:MOST_ALTERED]
    copies = {
        row: vector for row in altered if (vector := heads.of_copy(ordinary.paths[row])) is not None
    }
    mirrored = heads.embed([_in_a_mirror(ordinary.portraits[row], random) for row in altered])
    validation = Validation(
        ordinary=ordinary.samples(by_day, metric),
        night=ordinary.samples(by_night, metric),
        harder=[each.samples(heads.embed(each.portraits), metric) for each in harder],
        copies=(by_day[list(copies)], np.reshape(list(copies.values()), (-1, by_day.shape[1]))),
        reflections=(by_day[altered], mirrored),
    )
    rules = fit_rules(validation, metric, draft)
    np.save(folder / BACKGROUND, stored)
    model = ModelFolder.describe(folder, detector, embedder, rules)
    model.save()
    return model


@dataclass(frozen=True, slots=True)
class _Labelled:
    paths: list[Path]
    animals: list[str]
    portraits: list[Image.Image]

    def samples(self, vectors: Floats, metric: Metric) -> Samples:
        has_head = np.ones(len(vectors), bool)
        return Samples(self.paths, np.array(self.animals), has_head, metric.place(vectors))


@dataclass(frozen=True, slots=True)
class _Heads:
    vision: Vision
    species: Species
    watcher: Watcher

    def _find(self, paths: Sequence[Path], label: str) -> Iterable[tuple[Path, Image.Image]]:
        found = main_heads(
            self.vision, self.watcher.track(paths, label), [self.species], self.watcher
        )
        return ((path, portrait) for path, _, portrait in found)

    def of_animals(self, photos: Photos) -> _Labelled:
        animal_in = {path: animal for animal, paths in photos.items() for path in paths}
        if not (found := dict(self._find(list(animal_in), "Cropping validation heads"))):
            raise SetupError(f"No photo of a validation set shows a {self.species}'s face.")
        return _Labelled(list(found), [animal_in[path] for path in found], list(found.values()))

    def embed(self, portraits: Sequence[Image.Image]) -> Floats:
        tracked = self.watcher.track(portraits, "Embedding validation heads")
        return np.stack(list(map(self.vision.embed_portrait, tracked)))

    def of_copy(self, path: Path) -> Floats | None:
        """As a chat app shrinks and recompresses it. None if the head is lost."""
        copy = ImageOps.scale(decode(read_photo(path)).pixels, 0.8)
        sight = self.vision.look(to_jpeg(copy, quality=80))
        return next((self.vision.embed(sight, head) for head in sight.of(self.species)), None)

    def background(self, groups: Sequence[Sequence[Path]], width: int) -> tuple[Floats, Floats]:
        """The directions in which night moves a vector, and the sample."""
        random = np.random.default_rng(0)
        copied: list[Floats] = []
        night: list[Floats] = []
        others: list[Floats] = []
        for group in groups:
            drawn = [group[row] for row in random.permutation(len(group))[:MOST_HEADS]]
            for row, (_, portrait) in enumerate(self._find(drawn, "Embedding the background")):
                is_copied = row < MOST_NIGHT_COPIES
                (copied if is_copied else others).append(self.vision.embed_portrait(portrait))
                if is_copied:
                    night.append(self.vision.embed_portrait(at_night(portrait, random)))
        by_day, by_night, sample = (
            unit(np.reshape(rows, (-1, width))) for rows in (copied, night, others + copied + night)
        )
        return night_directions(by_day, by_night), sample


def _in_a_mirror(portrait: Image.Image, random: np.random.Generator) -> Image.Image:
    """Further away, dimmer, and seen a little from the side."""
    side, inset = portrait.width, random.uniform(0, 0.12) * portrait.width
    corners = (0, 0, 0, side, side, side - inset, side, inset)
    slanted = portrait.transform(
        portrait.size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC
    )
    smaller = ImageOps.scale(ImageOps.mirror(slanted), random.uniform(0.5, 1))
    return ImageEnhance.Brightness(smaller).enhance(random.uniform(0.6, 1))
