"""Trains an embedder on cropped heads by one of the methods, and exports it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.animals import Crop
from core.retraining.options import EmbedderJob, LossName, Method
from core.retraining.whitening import fit_whitening
from models.heads import Species
from models.manifest import BACKGROUND, EMBEDDER, EmbedderSettings, ModelFolder, Rules
from models.metric import Metric, unit
from models.runtime import Floats
from models.training import losses
from models.training.embedder import Hyperparameters, embed_in_torch, network_inputs, train_embedder
from models.training.embedder_networks import (
    Adapter,
    DinoEmbedder,
    EmbedderNetwork,
    Projected,
    PublishedEmbedder,
)
from models.training.export import export_embedder
from models.training.loop import Run, seed_torch

DINO_SETTINGS = EmbedderSettings(side=196, crop=1.15)
PUBLISHED_SETTINGS = EmbedderSettings(side=224, crop=1.0)
PUBLISHED_ALPHA = 0.3
# The method has no answer between yes and no, and says nothing of cats with under three photos.
PUBLISHED_RULES = Rules(match=(0.4, 0.45, 0.5), near_miss=0.5, same_pair=0.6, different_pair=1.2)
EXPORT_CHECKS = 8


@dataclass(frozen=True, slots=True)
class Recipe:
    network: EmbedderNetwork
    hyperparameters: Hyperparameters
    steps: int


def _recipe_for(job: EmbedderJob, base: ModelFolder) -> Recipe:
    loss = _loss(job)
    seed_torch(job.seed)
    match job.method:
        case Method.ADAPT:
            network = Adapter(base.path / EMBEDDER, np.load(base.path / BACKGROUND).shape[1])
            hyperparameters = Hyperparameters(
                base.manifest.embedder, loss, learning_rate=3e-4, views_of_photo=4
            )
            return Recipe(network, hyperparameters, steps=300)
        case Method.FULL:
            hyperparameters = Hyperparameters(DINO_SETTINGS, loss, learning_rate=4e-5)
            return Recipe(DinoEmbedder(DINO_SETTINGS.side), hyperparameters, steps=500)
        case Method.PUBLISHED:
            hyperparameters = Hyperparameters(
                PUBLISHED_SETTINGS, loss, learning_rate=1e-4, views_of_photo=2
            )
            return Recipe(PublishedEmbedder(), hyperparameters, steps=250)


def _loss(job: EmbedderJob) -> losses.Loss:
    match job.chosen_loss:
        case LossName.SUPCON:
            return losses.supcon()
        case LossName.TRIPLET:
            return losses.triplet(PUBLISHED_ALPHA if job.alpha is None else job.alpha)
        case LossName.CONTRASTIVE:
            return losses.contrastive()


def fit_embedder(
    job: EmbedderJob,
    base: ModelFolder,
    animals: Sequence[Sequence[Crop]],
    background: Sequence[Crop],
    checkpoint: Path,
    watcher: Watcher,
) -> tuple[EmbedderSettings, float, Metric | None]:
    """Returns the embedder's settings, the error of its export, and an adapted base's metric."""
    recipe = _recipe_for(job, base)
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
