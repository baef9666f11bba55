"""What a user can ask of a training run. Importing this does not import torch."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Method(StrEnum):
    ADAPT = "adapt"
    FULL = "full"
    PUBLISHED = "published"


class LossName(StrEnum):
    SUPCON = "supcon"
    TRIPLET = "triplet"
    CONTRASTIVE = "contrastive"


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    folder: Path
    out: Path
    base: Path | None = None
    """The model to start from in place of the shipped one. It also gives the other network."""
    steps: int | None = None
    seed: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class DetectorJob(Job):
    is_full: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoutJob(Job):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class EmbedderJob(Job):
    method: Method = Method.ADAPT
    loss: LossName | None = None
    alpha: float | None = None
    validation: Path | None = None
    background: Path | None = None

    @property
    def chosen_loss(self) -> LossName:
        wants_triplets = self.method is Method.PUBLISHED or self.alpha is not None
        return self.loss or (LossName.TRIPLET if wants_triplets else LossName.SUPCON)
