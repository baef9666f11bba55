"""Makes the shipped look-alike function again: python -m recipes.lookalike DATA

DATA holds the public photos, laid out as the model card describes. No test set is read.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.progress import track

from core.images.files import photos_in, read_photo
from core.images.photos import decode
from core.recognition.vision import Vision
from models.heads import Species
from models.lookalike import BACKBONE, LOOKALIKE
from models.looks import patches_of, view_of
from models.manifest import SHIPPED, ModelFolder
from models.runtime import Network, load_network
from models.training.lookalike_backbone import export_backbone
from recipes.lookalike_traits import Seen, fit_readout


def training_photos(data: Path) -> tuple[list[Path], list[Path]]:
    """People, then pets. Oxford's photos have most of the dog breeds, so they all count."""
    faces = photos_in(data / "faces/images/train")
    pets = [
        photo
        for source, step in {"oxford": 1, "breedcat": 4, "auto": 4}.items()
        for photo in [face for face in faces if face.name.startswith(source)][::step]
    ]
    return photos_in(data / "people/train"), pets


def read_heads(
    vision: Vision, backbone: Network, photos: Sequence[Path], *species: Species
) -> list[Seen]:
    seen = []
    for photo in track(photos, "Reading heads"):
        sight = vision.look(read_photo(photo))
        for head in sight.of(*species)[:1]:
            seen.append(Seen(photo, patches_of(backbone, sight.portrait(head))))
    return seen


def main(data: Path) -> None:
    folder = SHIPPED / LOOKALIKE
    people, pets = training_photos(data)
    folder.mkdir(exist_ok=True)
    export_backbone([np.asarray(view_of(decode(read_photo(pets[0])).pixels))], folder / BACKBONE)
    vision, backbone = Vision(ModelFolder.open(SHIPPED)), load_network(folder / BACKBONE)
    fit_readout(
        read_heads(vision, backbone, people, Species.HUMAN),
        read_heads(vision, backbone, pets, Species.CAT, Species.DOG),
    ).save(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
