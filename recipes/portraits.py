"""Cuts the heads that the embedder learns from and is chosen by. It reads no test set."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

from core.images.files import photos_by_animal, photos_in
from core.recognition.vision import Vision
from models.heads import Species
from recipes.weights import is_validation_cat

SIDE = 256
MOST_PHOTOS_OF_DOG = 4


def pack_portraits(data: Path, more: Path, vision: Vision, archive: Path) -> None:
    """Each portrait is named SET/ANIMAL/PHOTO.webp."""
    unfinished = archive.with_suffix(".partial")
    with zipfile.ZipFile(unfinished, "w") as packed:
        for group, animal, photo in _photos(data, more):
            sight = vision.look(photo.read_bytes())
            # The folder knows the species better than the detector does.
            if heads := sight.of(Species.CAT, Species.DOG):
                portrait, file = sight.portrait(heads[0]), io.BytesIO()
                if portrait.width > SIDE:
                    portrait = ImageOps.contain(portrait, (SIDE, SIDE), Image.Resampling.LANCZOS)
                portrait.save(file, "WEBP", quality=82, method=2)
                packed.writestr(f"{group}/{animal}/{photo.stem}.webp", file.getvalue())
    unfinished.replace(archive)


def _photos(data: Path, more: Path) -> Iterator[tuple[str, str, Path]]:
    def known(folder: Path, most: int | None = None) -> Iterator[tuple[str, Path]]:
        for animal, photos in photos_by_animal(folder).items():
            yield from ((animal, photo) for photo in photos[:most])

    for cat, photo in known(data / "identity/train-cats"):
        yield "val-cats" if is_validation_cat(cat) else "train-cats", cat, photo
    for group in ("train-feeder", "val-feeder", "train-dogs", "val-dogs"):
        yield from ((group, *each) for each in known(data / "identity" / group))
    yield from (("train-dogs", *each) for each in known(more / "train-dogs", MOST_PHOTOS_OF_DOG))

    for photo in photos_in(data / "faces/images/train"):
        if (data / "faces/labels/train" / photo.name).with_suffix(".txt").read_text()[:1] == "0":
            yield "single-cats", photo.stem, photo
    # Some of Asirra's photos are in `faces`, its test set included.
    taken = {photo.stem for photo in photos_in(data / "faces/images")}
    for photo in photos_in(more / "asirra/images"):
        species, number = photo.stem.split(".")
        if species == "cat" and f"auto-cat_{number}" not in taken:
            yield "single-cats", photo.stem, photo
