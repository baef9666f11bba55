"""Trains an embedder on cropped heads, and exports it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.animals import Crop
from core.retraining.methods import recipe_for
from core.retraining.options import EmbedderJob, Method
from core.retraining.whitening import fit_whitening
from models.heads import Species
from models.manifest import EMBEDDER, EmbedderSettings, ModelFolder
from models.metric import Metric, unit
from models.runtime import Floats
from models.training.embedder import embed_in_torch, network_inputs, train_embedder
from models.training.embedder_networks import Adapter, Projected
from models.training.export import export_embedder
from models.training.loop import Run

EXPORT_CHECKS = 8


def fit_embedder(
    job: EmbedderJob,
    base: ModelFolder,
    animals: Sequence[Sequence[Crop]],
    background: Sequence[Crop],
    checkpoint: Path,
    watcher: Watcher,
) -> tuple[EmbedderSettings, float, Metric | None]:
    """Returns the embedder's settings, the error of its export, and an adapted base's metric."""
    recipe = recipe_for(job, base)
    network, settings = recipe.network, recipe.hyperparameters.settings
    known = [crop for animal in animals for crop in animal]
    labels = np.repeat(np.arange(len(animals)), [len(animal) for animal in animals])
    singles = [crop for crop in background if crop.species is Species.CAT]

    def embed(crops: Sequence[Crop]) -> Floats:
        return embed_in_torch(network, [crop.portrait for crop in crops], settings, watcher.track)

    everyone = [
        [crop.portrait for crop in animal] for animal in [*animals, *([crop] for crop in singles)]
    ]
    looks = None if job.method is Method.PUBLISHED else _looks(embed(known + singles), labels)
    run = Run(job.steps or recipe.steps, job.seed, checkpoint, watcher.track)
    train_embedder(network, everyone, looks, recipe.hyperparameters, run)

    checks = [
        np.asarray(view)
        for view in network_inputs([crop.portrait for crop in known[:EXPORT_CHECKS]], settings)
    ]
    if job.method is Method.FULL:
        centre, matrix = fit_whitening(embed(known), labels)
        error = export_embedder(Projected(network, centre, matrix), checks, job.out / EMBEDDER)
    else:
        error = export_embedder(network, checks, job.out / EMBEDDER)
    if not isinstance(network, Adapter):
        return settings, error, None
    metric = Vision(base).metric
    carried_over = Metric(
        network.carry_over(metric.background), network.carry_over(metric.nuisance)
    )
    return settings, error, carried_over


def _looks(vectors: Floats, labels: NDArray[np.intp]) -> Floats:
    """A vector for each known animal, then for each single head, free of pose and light."""
    centre, matrix = fit_whitening(vectors[: len(labels)], labels)
    known, singles = np.split(unit((vectors - centre) @ matrix), [len(labels)])
    means = [known[labels == animal].mean(axis=0) for animal in range(labels.max() + 1)]
    return np.concatenate([unit(np.stack(means)), singles])
