"""The look-alike function: from a person's or a pet's portrait to a vector, and its files."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image, ImageOps

from models.heads import Species
from models.looks import patches_of
from models.manifest import SHIPPED, BrokenModelError, checksum
from models.metric import unit
from models.runtime import Floats, Network, load_network

LOOKALIKE = "lookalike"
BACKBONE = "backbone.onnx"
READOUT = "readout.npz"
CHECKSUMS = "SHA256SUMS"


@dataclass(frozen=True, slots=True)
class Readout:
    """Affine maps from a head's features to its vector. Each row ends in its bias.

    A vector's first numbers are traits that people and pets share. The rest have length 1, or are
    all zero, and then lie equally far from every pet's.
    """

    hair_probe: Floats
    person: Floats
    pet: Floats
    traits: int

    def vector(self, features: Floats, species: Species) -> Floats:
        rows = self.person if species is Species.HUMAN else self.pet
        numbers = np.vecdot(rows[:, :-1], features) + rows[:, -1]
        return np.concatenate([numbers[: self.traits], unit(numbers[self.traits :])])

    def save(self, folder: Path) -> None:
        """Completes a folder that holds the backbone."""
        np.savez_compressed(folder / READOUT, **asdict(self))
        (folder / CHECKSUMS).write_text(_checksums(folder))


class LookalikeModel:
    """The network loads when it is first needed."""

    def __init__(self, folder: Path) -> None:
        for name in (CHECKSUMS, BACKBONE, READOUT):
            if not (folder / name).is_file():
                raise BrokenModelError(folder, f"{name} is missing")
        checksums = _checksums(folder)
        if checksums != (folder / CHECKSUMS).read_text(errors="replace"):
            raise BrokenModelError(folder, f"its files do not match {CHECKSUMS}")
        self.folder = folder
        self.id = hashlib.sha256(checksums.encode()).hexdigest()[:16]

    @classmethod
    def beside(cls, naming_model: Path) -> Self:
        """The shipped function, unless the model folder brings its own."""
        own = naming_model / LOOKALIKE
        return cls(own if own.exists() else SHIPPED / LOOKALIKE)

    @cached_property
    def backbone(self) -> Network:
        return load_network(self.folder / BACKBONE)

    @cached_property
    def readout(self) -> Readout:
        with np.load(self.folder / READOUT) as file:
            return Readout(file["hair_probe"], file["person"], file["pet"], int(file["traits"]))

    def features(self, portrait: Image.Image, species: Species) -> Floats:
        # The mirror image steadies a person's traits. Pets come in thousands, so they go without.
        views = [portrait, ImageOps.mirror(portrait)] if species is Species.HUMAN else [portrait]
        rows = [patches_of(self.backbone, view).features(self.readout.hair_probe) for view in views]
        mean: Floats = np.mean(rows, axis=0)
        return mean

    def vector(self, portrait: Image.Image, species: Species) -> Floats:
        """Cats and dogs are read alike."""
        return self.readout.vector(self.features(portrait, species), species)


def _checksums(folder: Path) -> str:
    """As `sha256sum` prints them."""
    return "".join(f"{checksum(folder / name)}  {name}\n" for name in (BACKBONE, READOUT))
