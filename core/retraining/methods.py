"""What each way of training an embedder consists of."""

from dataclasses import dataclass

import numpy as np

from core.retraining.options import EmbedderJob, LossName, Method
from models.manifest import BACKGROUND, EMBEDDER, EmbedderSettings, ModelFolder, Rules
from models.training import losses
from models.training.embedder import Hyperparameters
from models.training.embedder_networks import (
    Adapter,
    DinoEmbedder,
    EmbedderNetwork,
    PublishedEmbedder,
)
from models.training.loop import seed_torch

DINO_SETTINGS = EmbedderSettings(side=196, crop=1.15)
PUBLISHED_SETTINGS = EmbedderSettings(side=224, crop=1.0)
PUBLISHED_ALPHA = 0.3
# The method has no answer between yes and no, and says nothing of cats with under three photos.
PUBLISHED_RULES = Rules(match=(0.4, 0.45, 0.5), near_miss=0.5, same_pair=0.6, different_pair=1.2)


@dataclass(frozen=True, slots=True)
class Recipe:
    network: EmbedderNetwork
    hyperparameters: Hyperparameters
    steps: int


def recipe_for(job: EmbedderJob, base: ModelFolder) -> Recipe:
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
