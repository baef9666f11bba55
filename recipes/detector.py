"""The shipped detector: version 0.3.0's scout, trained on far more scenes."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import track

from models.heads import Species
from models.manifest import DETECTOR
from models.training.detector_network import DetectorNetwork
from models.training.export import detector_from, export_detector
from recipes import detector_labels as labels
from recipes.detector_training import START, TRAINED, train
from recipes.packs import read_pack, write_pack

EXPORT_CHECK_SIZES = ((320, 256), (192, 320))


def make_detector(data: Path, more: Path, released: Path, work: Path) -> Path:
    """`released` holds version 0.3.0's weights. A step whose file is in `work` is not repeated."""
    work.mkdir(parents=True, exist_ok=True)
    if not (work / TRAINED).exists():
        _pack_photos(data, more, labels.Labeller(released), work)
        torch.save(detector_from(released / labels.SCOUT).state_dict(), work / START)
        train(work, track)
    if not (work / DETECTOR).exists():
        network = DetectorNetwork(pretrained=False)
        network.load_state_dict(torch.load(work / TRAINED))
        photo = read_pack(work / "pets.zip")[0].open()
        checks = [np.asarray(photo.resize(size)) for size in EXPORT_CHECK_SIZES]
        export_detector(network, checks, unfinished := work / "detector.partial")
        unfinished.replace(work / DETECTOR)
    return work / DETECTOR


def _pack_photos(data: Path, more: Path, labeller: labels.Labeller, work: Path) -> None:
    photos_and_sides = {
        "pets": (labels.faces(data, labeller, of_pets=True), 256),
        "people-and-rooms": (labels.faces(data, labeller, of_pets=False), 320),
        "portraits": (labels.people(data, labeller), 224),
        "known-animals": (labels.known_animals(data, labeller), 224),
        "feeder": (labels.feeder(data, labeller), 400),
        "aligned-dogs": (labels.aligned_dogs(more, labeller), 224),
        "asirra-cats": (labels.asirra(data, more, labeller, Species.CAT), 256),
        "asirra-dogs": (labels.asirra(data, more, labeller, Species.DOG), 256),
    }
    for name, (photos, side) in photos_and_sides.items():
        if not (pack := work / f"{name}.zip").exists():
            write_pack(pack, track(photos, f"Labelling {name}"), side)
