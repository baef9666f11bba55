"""Makes a model folder's background and thresholds: python -m recipes.calibration DATA MODEL_FOLDER

DATA holds the public photos, laid out as the model card describes. Of the folder's manifest, only
the detector's settings and the embedder's side and crop are read, so its networks may be new.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from core.errors import WhichcatError
from core.images.files import photos_by_animal, photos_in
from core.progress import Item
from core.retraining.calibration import Material, calibrate
from models.heads import Species
from models.manifest import MANIFEST, DetectorSettings, EmbedderSettings

# Catteries, shelters, colonies and homes: hard strangers, from owners that training never sees.
VALIDATION_OWNERS = {
    *("charliesan", "felinepala", "ikouhaha", "itzamna"),
    *("tokudayo", "tommy150", "xupstudio", "youjiaxin1"),
}
# These are the only flat-faced cats, so training and validation each get half.
PERSIAN_CATTERY = "irynabaisa"


def is_validation_cat(folder_name: str) -> bool:
    owner, _, number = folder_name.rpartition("-")
    return owner in VALIDATION_OWNERS or (owner == PERSIAN_CATTERY and int(number) % 2 == 0)


class Log:
    """Names each step, and passes over the many frames that show no face."""

    def track(self, items: Sequence[Item], label: str, /) -> Iterable[Item]:
        self.remark(f"{label}: {len(items)}")
        return items

    def skip(self, photo: Path, error: WhichcatError) -> None:
        pass

    def remark(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)


def cat_material(data: Path) -> Material:
    known = photos_by_animal(data / "identity/train-cats")
    validation = {cat: paths for cat, paths in known.items() if is_validation_cat(cat)}
    ordinary = [path for cat, paths in known.items() if cat not in validation for path in paths]
    for photo in photos_in(data / "faces/images/train"):
        labels = (data / "faces/labels/train" / photo.name).with_suffix(".txt")
        if labels.read_text().startswith("0"):
            ordinary.append(photo)
    return Material(
        validation,
        harder=[photos_by_animal(data / "identity/val-feeder")],
        background=[ordinary, _all_photos(data / "identity/train-feeder")],
    )


def dog_material(data: Path, more_dogs: Path | None = None) -> Material:
    """`more_dogs` has a subfolder for each further training dog, of which one photo is taken."""
    more = [paths[0] for paths in photos_by_animal(more_dogs).values()] if more_dogs else []
    return Material(
        photos_by_animal(data / "identity/val-dogs"),
        background=[_all_photos(data / "identity/train-dogs") + more],
        species=Species.DOG,
    )


def _all_photos(folder: Path) -> list[Path]:
    return [path for paths in photos_by_animal(folder).values() for path in paths]


def main(data: Path, folder: Path) -> None:
    manifest = json.loads((folder / MANIFEST).read_text())
    detector = DetectorSettings.model_validate(manifest["detector"])
    embedder = EmbedderSettings.model_validate(manifest["embedder"])
    model = calibrate(folder, detector, embedder, cat_material(data), Log())
    print(model.manifest.model_dump_json(indent=2, include={"embedder", "rules"}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
