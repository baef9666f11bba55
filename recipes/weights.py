"""Makes the shipped weights again: python -m recipes.weights DATA WORK

DATA holds the public photos, laid out as the model card describes. Running it again resumes.
"""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

from core.images.files import photos_in
from models.heads import Box
from models.manifest import FILES, MANIFEST, SCOUT, SHIPPED
from recipes import calibration


def lay_out(data: Path, work: Path) -> None:
    """Makes the folders that `whichcat train` reads. It leaves out every test set."""
    for split in ("train", "val"):
        for photo in photos_in(data / "faces/images" / split):
            labels = (data / "faces/labels" / split / photo.name).with_suffix(".txt").read_text()
            _add_labelled(work / "heads", split, photo.name, photo, labels)
            if split == "train" and labels.startswith("0"):
                link(work / "background" / photo.name, photo)

    with (data / "identity/head-boxes.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["path"].startswith("train-")]
    for row in rows:
        photo = data / "identity" / row["path"]
        source, animal, name = Path(row["path"]).parts
        is_dog = source == "train-dogs"
        box = Box(*(float(row[edge]) for edge in ("x0", "y0", "x1", "y1")))
        label = " ".join(map(str, (int(is_dog), *box.centre, box.width, box.height)))
        _add_labelled(work / "heads", "train", f"{source}-{animal}-{name}", photo, label)
        is_validation = not is_dog and calibration.is_validation_cat(animal)
        link(
            work / ("validation" if is_validation else "animals") / f"{source}-{animal}" / name,
            photo,
        )


def _add_labelled(folder: Path, split: str, name: str, photo: Path, labels: str) -> None:
    link(folder / "images" / split / name, photo)
    (folder / "labels" / split).mkdir(parents=True, exist_ok=True)
    (folder / "labels" / split / name).with_suffix(".txt").write_text(labels)


def link(alias: Path, target: Path) -> None:
    alias.parent.mkdir(parents=True, exist_ok=True)
    alias.unlink(missing_ok=True)
    alias.symlink_to(target.resolve())


def train_once(out: Path, *arguments: str | Path) -> None:
    if not (out / MANIFEST).exists():
        subprocess.run(
            [sys.executable, "-m", "bot.cli", "train", *arguments, "--out", out],
            check=True,
        )


def main(data: Path, work: Path) -> None:
    lay_out(data, work)
    train_once(work / "detector", "detector", work / "heads", "--full")
    train_once(work / "scout", "scout", work / "heads", "--base", work / "detector")
    train_once(
        work / "model",
        *("embedder", work / "animals", "--full", "--base", work / "scout"),
        *("--validation", work / "validation", "--background", work / "background"),
    )
    # Training knows only ordinary validation photos, and the shipped caution needs the feeders too.
    calibration.main(data, work / "model")
    for name in (*FILES, SCOUT, MANIFEST):
        shutil.copyfile(work / "model" / name, SHIPPED / name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
