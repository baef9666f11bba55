"""A model folder: its files, and the manifest that ties them to their settings and thresholds."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "manifest.json"
DETECTOR = "detector.onnx"
EMBEDDER = "embedder.onnx"
BACKGROUND = "background.npy"
FILES = (DETECTOR, EMBEDDER, BACKGROUND)
SCOUT = "scout.onnx"
"""Optional, since it is only there for speed."""


class BrokenModelError(Exception):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The model folder {folder} can't be used: {cause}. "
            "Copy the whole folder again, or unset WHICHCAT_MODELS to use the shipped model."
        )


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class DetectorSettings(_Section):
    side: PositiveInt = 320
    least_confidence: PositiveFloat = 0.45


class Sharpening(_Section):
    """An unsharp mask, which brings a soft head closer to the cat's clear photos."""

    below: NonNegativeFloat
    """The sharpness under which a head is soft."""
    radius: PositiveFloat
    """In sides of the square that the network sees."""
    percent: PositiveInt


class EmbedderSettings(_Section):
    """All that makes a portrait's vector, besides the network."""

    side: PositiveInt
    crop: PositiveFloat
    """The side of the square that the network sees, in head sizes."""
    sharpening: Sharpening | None = None


class Night(_Section):
    """How a vector shows night, along the first nuisance direction, and what that costs."""

    none: float
    full: float
    """The positions at which a head counts as not at all, and as fully, a night head."""
    penalty: NonNegativeFloat
    """What the squared distance between two night heads gains."""


class Rules(_Section):
    """How the vote reads one embedder's distances."""

    match: tuple[PositiveFloat, PositiveFloat, PositiveFloat]
    """The threshold for a cat with one, two and three anchors."""
    near_miss: PositiveFloat
    """A cat within this distance is worth suggesting."""
    same_pair: PositiveFloat
    different_pair: PositiveFloat
    near_tie: NonNegativeFloat = 0
    """The lead over the runner-up that a match needs."""
    tightening: NonNegativeFloat = 0
    """What the thresholds lose each time a gallery doubles beyond a household's size."""
    anchor_pull: NonNegativeFloat = 0
    """How far each anchor moves towards its cat's mean, from 0 to 1."""
    near_copy: NonNegativeFloat = 0
    """Vectors within this plain Euclidean distance come from one photo."""
    stray: PositiveFloat | None = None
    """A head that is typically this far from a cat's other photos shows another cat."""
    possible_copy: NonNegativeFloat = 0.6
    """Stored vectors within this plain Euclidean distance have their pixels compared."""
    reflection: NonNegativeFloat = 0
    """Two heads of one photo within this plain Euclidean distance are a cat and its reflection."""
    neighbours: PositiveInt = 30
    """How many of the background's heads make a head's crowding."""
    nuisance_directions: NonNegativeInt = 0
    """How many rows at the start of the background's file are directions to ignore, not heads."""
    night: Night | None = None
    caution: NonNegativeFloat = 0
    """What a squared distance gains for each unit by which different cats are unusually alike."""
    usual_excess: tuple[float, float, float] = (0, 0, 0)
    """Where that begins, for cats with one, two and three anchors."""


class Manifest(_Section):
    format: Literal[2] = 2
    sha256: dict[str, str]
    detector: DetectorSettings
    embedder: EmbedderSettings
    rules: Rules

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """Releases up to 0.3 sharpened in one way for every model, and knew no reflections."""
        match fields:
            case {"format": 1, "embedder": dict(embedder), "rules": dict(rules)}:
                sharpening = Sharpening(below=0.17, radius=1 / 80, percent=150)
                return fields | {
                    "format": 2,
                    "embedder": embedder | {"sharpening": sharpening},
                    "rules": rules | {"reflection": rules.get("near_copy", 0)},
                }
        return fields


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _require_file(folder: Path, name: str) -> None:
    if not (folder / name).is_file():
        raise BrokenModelError(folder, f"{name} is missing")


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        _require_file(path, MANIFEST)
        try:
            manifest = Manifest.model_validate_json(
                (path / MANIFEST).read_text("utf-8-sig", "replace")
            )
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "top level"
            raise BrokenModelError(
                path, f"{MANIFEST} is wrong at {place} ({first['msg']})"
            ) from error
        model = cls(path, manifest)
        for name in model.files:
            _require_file(path, name)
            if checksum(path / name) != manifest.sha256.get(name):
                raise BrokenModelError(path, f"{name} does not match the manifest's checksum")
        return model

    @classmethod
    def describe(
        cls, path: Path, detector: DetectorSettings, embedder: EmbedderSettings, rules: Rules
    ) -> Self:
        """For files just written. The folder does not open until `save` completes it."""
        names = (*FILES, SCOUT) if (path / SCOUT).exists() else FILES
        manifest = Manifest(
            sha256={name: checksum(path / name) for name in names},
            detector=detector,
            embedder=embedder,
            rules=rules,
        )
        return cls(path, manifest)

    def save(self) -> None:
        (self.path / MANIFEST).write_text(self.manifest.model_dump_json(indent=2) + "\n")

    @property
    def files(self) -> tuple[str, ...]:
        return (*FILES, SCOUT) if SCOUT in self.manifest.sha256 else FILES

    @property
    def embedder_id(self) -> str:
        """Changes whenever the same picture would get another vector."""
        identity = self.manifest.sha256[EMBEDDER] + self.manifest.embedder.model_dump_json()
        return hashlib.sha256(identity.encode()).hexdigest()[:16]
