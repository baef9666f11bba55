"""Fits the shipped look-alike function to the model-labelled traits in `lookalike_labels`."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from core.retraining.whitening import fit_whitening
from models import looks
from models.lookalike import Readout
from models.looks import ACROSS, DOWN, Patches
from models.runtime import Floats
from recipes.affine import Array, apply, centred, picking, ridge, standardised, transport

LABELS = Path(__file__).parent / "lookalike_labels"
LABELLED_PHOTO = "1"
HAIR_COLOURS = {
    "black": (0.10, 0.02),
    "dark brown": (0.22, 0.12),
    "brown": (0.38, 0.20),
    "red": (0.42, 0.36),
    "blond": (0.62, 0.28),
    "dark grey": (0.35, 0.03),
    "grey": (0.55, 0.03),
    "white": (0.76, 0.04),
    "hidden": tuple(looks.NEUTRAL),
    "none": tuple(looks.NEUTRAL),
}
LASTING = ("fluff", "width", "lines", "beard")
SHARED_WEIGHTS = {
    **{"lightness": 1, "warmth": 0.6},
    **{"fluff": 0.7, "width": 0.5, "lines": 0.5, "beard": 0.25, "smile": 0.35},
}
# People sit at the low end of these, so that they get sharp, plain pets that face the camera.
PET_ONLY_WEIGHTS = {"turned": 0.12, "patchiness": 0.12, "blur": 0.12}
LOW_END = -0.7
# A regression pulls new faces towards the average, where they would share a few pets.
SPREAD = 1.2
TRAITS_AGAINST_BREED = 0.2
BREED_NUMBERS = 32
BREED_SHRINKAGE = 0.3
# How much more a trait's change between one person's photos costs than its error.
COLOUR_STEADINESS, SHAPE_STEADINESS = 10, 20

Labels = dict[str, dict[str, str]]


@dataclass(frozen=True, slots=True)
class Seen:
    photo: Path
    patches: Patches


def breed_of(photo: Path) -> str:
    """`oxford_Maine_Coon_12.webp` shows a `Maine_Coon`."""
    return re.sub(r"^[a-z]+_|_\d+$", "", photo.stem)


def fit_readout(people: Sequence[Seen], pets: Sequence[Seen]) -> Readout:
    labels = _read("people.csv")
    probe = _hair_probe(people, labels)
    of_people, of_pets = (
        np.stack([seen.patches.features(probe) for seen in heads]) for heads in (people, pets)
    )
    shared = len(SHARED_WEIGHTS)
    weights = TRAITS_AGAINST_BREED * np.c_[[*SHARED_WEIGHTS.values(), *PET_ONLY_WEIGHTS.values()]]
    pet_traits, breed = _pet_rows(pets, of_pets)
    pet = np.vstack([standardised(pet_traits, of_pets) * weights, breed])

    traits = standardised(_person_traits(people, of_people, labels), of_people) * weights[:shared]
    person = np.zeros_like(pet)
    # Where people crowd and pets are rare, as with long blond hair, one pet would win them all.
    onto_pets = transport(apply(traits, of_people), apply(pet[:shared], of_pets))
    person[:shared] = SPREAD * onto_pets @ traits
    person[shared : len(weights), -1] = LOW_END * weights[shared:, 0]
    return Readout(probe, person.astype(np.float32), pet.astype(np.float32), len(weights))


def _hair_probe(people: Sequence[Seen], labels: Labels) -> Floats:
    """Portraits are aligned, so a person's labels tell some patches that are hair, or are not."""
    across = np.abs(ACROSS)
    crown = (across < 0.25) & (DOWN < -0.6) & (DOWN > -0.85)
    sides = (across > 0.5) & (across < 0.7) & (np.abs(DOWN + 0.1) < 0.35)
    face = (across < 0.35) & (DOWN > -0.35) & (DOWN < 0.6)
    rim = (np.hypot(ACROSS, DOWN) > 1.1) | (across > 0.85) | (DOWN > 0.85)
    tokens, is_hair = [], []
    for seen in people:
        if seen.photo.stem == LABELLED_PHOTO:
            label = labels[seen.photo.parent.name]
            fluff, is_hidden = int(label["fluff"]), label["hair"] == "hidden"
            hair = (crown & (fluff >= 2 and not is_hidden)) | (sides & (fluff == 4))
            other = face | (rim & ((fluff < 3) | (DOWN < -0.7))) | crown & (not fluff or is_hidden)
            tokens.append(seen.patches.tokens[hair | other])
            is_hair.append(hair[hair | other])
    fitted = LogisticRegression(C=0.003, max_iter=300).fit(np.vstack(tokens), np.hstack(is_hair))
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float32)


def _person_traits(people: Sequence[Seen], features: Array, labels: Labels) -> Array:
    names = np.array([seen.photo.parent.name for seen in people])
    wobble = features - np.stack([features[names == name].mean(axis=0) for name in names])
    colours = np.array([HAIR_COLOURS[labels[name]["hair"]] for name in names])
    is_labelled = np.array([seen.photo.stem == LABELLED_PHOTO for seen in people])
    hair = np.r_[looks.HAIR_TOKEN, looks.HAIR_COLOUR]
    head = np.r_[looks.WHOLE_TOKEN, looks.FACE_TOKEN, looks.MOUTH_TOKEN, hair]
    face = np.r_[looks.FACE_TOKEN, looks.MOUTH_TOKEN]
    shapes, smiles = _values(labels, names, LASTING), _values(labels, names[is_labelled], ["smile"])
    return np.vstack(
        [
            # Colour is read from the hair alone, so that it can't lean on the skin.
            ridge(features, hair, colours, 0.001, COLOUR_STEADINESS**0.5 * wobble),
            ridge(features, head, shapes, 0.01, SHAPE_STEADINESS**0.5 * wobble),
            ridge(features[is_labelled], face, smiles, 0.002),
        ]
    )


def _pet_rows(pets: Sequence[Seen], features: Array) -> tuple[Array, Array]:
    """The traits, and the numbers that tell breeds apart."""
    of_breed, of_dog = _read("breeds.csv"), _read("dogs.csv")
    breeds = np.array([breed_of(seen.photo) for seen in pets])
    photos = np.array([seen.photo.stem for seen in pets])
    is_pure, is_labelled = np.isin(breeds, list(of_breed)), np.isin(photos, list(of_dog))
    head = np.r_[looks.WHOLE_TOKEN, looks.FACE_TOKEN]
    poses = _values(of_dog, photos[is_labelled], ["smile", "turned"])
    traits = np.vstack(
        [
            picking(np.r_[looks.COAT_COLOUR]),
            ridge(features[is_pure], head, _values(of_breed, breeds[is_pure], LASTING), 0.001),
            ridge(features[is_labelled], np.r_[head, looks.MOUTH_TOKEN], poses, 0.001),
            picking(np.r_[looks.COAT_PATCHINESS, looks.BLUR]),
        ]
    )
    _, groups = np.unique(breeds[is_pure], return_inverse=True)
    centre, matrix = fit_whitening(
        features[is_pure][:, head], groups, BREED_SHRINKAGE, BREED_NUMBERS
    )
    return traits, centred(matrix, head, centre)


def _read(name: str) -> Labels:
    with (LABELS / name).open(newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def _values(labels: Labels, keys: Array, traits: Sequence[str]) -> Array:
    return np.array([[float(labels[key][trait]) for trait in traits] for key in keys])
