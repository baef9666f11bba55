"""Builds a look-alike catalogue from a folder of pets' photos."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from core import limits
from core.embeddings import Embeddings
from core.errors import (
    NoHeadError,
    NoNameError,
    NotACatError,
    PhotoError,
    SetupError,
    WhichcatError,
)
from core.files import photos_in, read_photo
from core.names import clean_name
from core.photos import to_jpeg
from core.storage import catalogues
from core.storage.catalogues import NewPet
from core.vision import Vision
from models.heads import Species

NUMBERING = re.compile(r"[\s_-]*(\(\d+\)|\d+)$")
CAMERA_NAME = re.compile(r"(img|dsc[nf]?|pxl|photo|image)?[\d\s_.()-]*", re.IGNORECASE)


@dataclass(slots=True)
class CatalogueChange:
    added: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: dict[Path, WhichcatError] = field(default_factory=dict)


class Catalogues:
    def __init__(self, vision: Vision, embeddings: Embeddings) -> None:
        self._vision = vision
        self._embeddings = embeddings

    async def add_folder(self, folder: Path) -> CatalogueChange:
        """Adding a folder again brings its catalogue up to date, and so resumes a stopped run."""
        photos = {_as_text(path.relative_to(folder)): path for path in photos_in(folder)}
        if not photos:
            raise SetupError(f"{folder} has no photos in it.")
        database, space = self._embeddings.database, self._embeddings.space
        async with database.writing() as connection:
            catalogue = await catalogues.ensure_catalogue(connection, _as_text(folder.resolve()))
            stored = await catalogues.file_digests(connection, catalogue)

        change = CatalogueChange()
        for key in self._embeddings.track(list(photos), "Adding pets"):
            try:
                file = read_photo(photos[key])
                digest = hashlib.sha256(file).hexdigest()
                if stored.get(key) == digest:
                    change.unchanged += 1
                    continue
                pet = await self._embeddings.worker.run(self._pet, key, digest, file)
            except (PhotoError, NoHeadError, NotACatError) as error:
                change.skipped[photos[key]] = error.alone()
                continue
            async with database.writing() as connection:
                await catalogues.put_pet(connection, catalogue, pet, space)
            change.added += 1

        async with database.writing() as connection:
            for key in stored.keys() - photos.keys():
                await catalogues.remove_pet(connection, catalogue, key)
                change.removed += 1
        return change

    def _pet(self, key: str, digest: str, file: bytes) -> NewPet:
        sight = self._vision.look(file)
        pets = sight.of(Species.CAT, Species.DOG)
        if not pets:
            raise NotACatError(Species.HUMAN) if sight.heads else NoHeadError
        portrait = to_jpeg(sight.portrait(pets[0]))
        vector = self._embeddings.embed(portrait)
        return NewPet(key, digest, name_from_path(Path(key)), pets[0].species, portrait, vector)


def name_from_path(path: Path) -> str:
    """`Luna_2.jpg` and `Luna/IMG_0412.jpg` both show Luna."""
    if CAMERA_NAME.fullmatch(path.stem):
        typed = path.parent.name or path.stem
    else:
        typed = NUMBERING.sub("", path.stem).replace("_", " ")
    try:
        return clean_name(typed[: limits.NAME_CHARACTERS])
    except NoNameError:
        return "No name"


def _as_text(path: Path) -> str:
    # A file name need not be valid Unicode, but the database's text must be.
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")
