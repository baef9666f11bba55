"""Reads a folder of photos and head boxes in the YOLO layout."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from core.errors import SetupError
from core.images.files import photos_in
from models.heads import Box, Head, Species

WORDS = {
    Species.CAT: {"cat", "cats", "kitten"},
    Species.DOG: {"dog", "dogs", "puppy"},
    Species.HUMAN: {"human", "humans", "person", "people"},
}
VALIDATION_FOLDERS = {"val", "valid", "validation"}
# Labelling tools let a box stick out of its photo a little.
SLACK = 0.05


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    path: Path
    label_file: Path
    heads: list[Head]
    """In fractions of the upright photo's width and height."""
    split: str
    """train, val or test"""


def read_labelled(folder: Path) -> list[LabelledPhoto]:
    """A photo without a label file has no heads, as in Ultralytics."""
    classes = _classes(folder)
    photos = []
    for path in photos_in(folder):
        parts = path.relative_to(folder).parts
        if "images" in parts[:-1]:
            names = {part.lower() for part in parts[:-1]}
            split = "test" if "test" in names else "val" if names & VALIDATION_FOLDERS else "train"
            twin = folder.joinpath(*("labels" if part == "images" else part for part in parts))
            label_file = twin.with_suffix(".txt")
            heads = _heads(label_file, classes) if label_file.exists() else []
            photos.append(LabelledPhoto(path, label_file, heads, split))
    if not any(photo.heads for photo in photos):
        raise SetupError(
            f"{folder} has no labelled photos. It needs a folder images, and beside it a folder "
            "labels with a .txt file for each photo."
        )
    return photos


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SetupError(f"{file} can't be read as UTF-8 text.") from error


def _classes(folder: Path) -> dict[int, Species]:
    """Label Studio numbers its classes alphabetically, so the names decide where there are any."""
    for file in (folder / "classes.txt", folder / "labels" / "classes.txt"):
        if file.is_file():
            names = [line for line in _text(file).splitlines() if line.strip()]
            return {number: _species(name, file) for number, name in enumerate(names)}
    for file in sorted(folder.glob("*.y*ml")):
        try:
            listed = yaml.safe_load(_text(file))["names"]
            numbered = listed.items() if isinstance(listed, dict) else enumerate(listed)
            return {int(number): _species(str(name), file) for number, name in numbered}
        except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
            raise SetupError(f"{file} has no list of class names under 'names'.") from error
    return dict(enumerate(Species))


def _species(name: str, file: Path) -> Species:
    words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    meant = [species for species, known in WORDS.items() if words & known]
    if len(meant) != 1:
        raise SetupError(f"{file} has the class {name.strip()!r}. Rename it to cat, dog or human.")
    return meant[0]


def _heads(file: Path, classes: dict[int, Species]) -> list[Head]:
    heads = []
    for number, line in enumerate(_text(file).splitlines(), 1):
        if line.strip():
            try:
                heads.append(_head(line, classes))
            except ValueError as error:
                raise SetupError(
                    f"{file}, line {number}: {line.strip()[:80]!r} {error}."
                ) from error
    return heads


def _head(line: str, classes: dict[int, Species]) -> Head:
    try:
        kind, x, y, width, height = map(float, line.split())
    except ValueError as error:
        raise ValueError("is not five numbers: class, centre x, centre y, width, height") from error
    if kind not in classes:
        raise ValueError(f"has a class other than {', '.join(map(str, classes))}")
    if not all(0 < value <= 1 + SLACK for value in (x, y, width, height)):
        raise ValueError("has a box that is not in fractions of the photo, between 0 and 1")
    box = Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return Head(box.within(Box(0, 0, 1, 1)), classes[int(kind)])
