"""Trains an embedder on cropped heads, and writes it with its background sample."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.retraining.animals import Crop
from core.retraining.options import EmbedderJob, Method
from core.retraining.recipes import TEACHER_SETTINGS, recipe_for
from core.retraining.watcher import Watcher
from core.retraining.whitening import NUMBERS, fit_whitening
from core.vision import Vision
from models.heads import Species
from models.manifest import BACKGROUND, EMBEDDER, EmbedderSettings, ModelFolder
from models.metric import unit
from models.runtime import Floats
from models.training.embedder import embed_in_torch, network_inputs, train_embedder
from models.training.embedder_networks import PUBLISHED_NUMBERS, Adapter, Projected
from models.training.export import export_embedder
from models.training.loop import Run
from models.training.teacher import Pupil

EXPORT_CHECKS = 8
MOST_BACKGROUND = 8_000
TEACHER_NUMBERS = 384


def fit_embedder(
    job: EmbedderJob,
    base: ModelFolder,
    animals: Sequence[Sequence[Crop]],
    background: Sequence[Crop],
    checkpoint: Path,
    watcher: Watcher,
) -> tuple[EmbedderSettings, float]:
    """Returns the embedder's settings, and the error of its export."""
    recipe = recipe_for(job, base)
    network, settings = recipe.network, recipe.lesson.settings
    known = [crop for animal in animals for crop in animal]
    labels = np.repeat(np.arange(len(animals)), [len(animal) for animal in animals])
    singles = [crop for crop in background if crop.species is Species.CAT]

    def embed(crops: Sequence[Crop]) -> Floats:
        return embed_in_torch(network, [crop.portrait for crop in crops], settings, watcher.track)

    everyone = [
        [crop.portrait for crop in animal] for animal in [*animals, *([crop] for crop in singles)]
    ]
    learner, looks = network, None
    if recipe.teacher:
        portraits = [crop.portrait for crop in known + singles]
        seen = embed_in_torch(recipe.teacher, portraits, TEACHER_SETTINGS, watcher.track)
        answers = _by_animal(seen, labels, TEACHER_NUMBERS)
        learner, looks = Pupil(network, embed(known + singles), answers), _looks(answers)
    elif job.method is Method.ADAPT:
        looks = _looks(_by_animal(embed(known + singles), labels, NUMBERS))
    run = Run(job.steps or recipe.steps, job.seed, checkpoint, watcher.track)
    train_embedder(learner, everyone, looks, recipe.lesson, run)

    checks = [
        np.asarray(view)
        for view in network_inputs([crop.portrait for crop in known[:EXPORT_CHECKS]], settings)
    ]
    if job.method is Method.FULL:
        vectors = embed(known + singles)
        centre, matrix = fit_whitening(vectors[: len(known)], labels)
        error = export_embedder(Projected(network, centre, matrix), checks, job.out / EMBEDDER)
        cats = np.flatnonzero([crop.species is Species.CAT for crop in known + singles])
        sample = unit(
            (vectors[np.random.default_rng(job.seed).permutation(cats)[:MOST_BACKGROUND]] - centre)
            @ matrix
        )
    else:
        error = export_embedder(network, checks, job.out / EMBEDDER)
        sample = np.zeros((0, PUBLISHED_NUMBERS), np.float32)
        if isinstance(network, Adapter):
            sample = network.carry_over(Vision(base).metric.background)
    np.save(job.out / BACKGROUND, sample.astype(np.float16))
    return settings, error


def _by_animal(vectors: Floats, labels: NDArray[np.intp], numbers: int) -> list[Floats]:
    """Whitened, for each known animal and then for each single head."""
    centre, matrix = fit_whitening(vectors[: len(labels)], labels, numbers=numbers)
    known, singles = np.split(unit((vectors - centre) @ matrix), [len(labels)])
    return [known[labels == animal] for animal in range(labels.max() + 1)] + list(singles[:, None])


def _looks(animals: Sequence[Floats]) -> Floats:
    return unit(np.stack([photos.mean(axis=0) for photos in animals]))
