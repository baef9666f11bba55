"""A short real training of a look-alike function, and the fits behind the shipped one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.progress import unwatched
from models.heads import Species
from models.lookalike import LookalikeModel
from models.looks import FEATURES
from models.manifest import SHIPPED
from models.metric import unit
from models.training.lookalike import train_rows
from models.training.loop import Run
from recipes.affine import apply, ridge, transport
from recipes.lookalike import read_heads, training_photos
from recipes.lookalike_traits import fit_readout
from tests.command import saved, whichcat
from tests.photos import chelsea, person, shared


def test_a_trained_function_is_compared_and_served(monkeypatch):
    for number in range(101, 107):
        for photo in sorted(shared(f"data/people/train/person-{number}").iterdir())[:2]:
            saved(f"photos/people/{number}/{photo.name}", photo.read_bytes())
    for photo in sorted(shared("data/faces/images/train").glob("oxford_Bengal_*"))[:12]:
        saved(f"photos/bengals/{photo.name}", photo.read_bytes())
    saved("photos/bengals/broken.jpg", b"no photo")
    saved("pets/Tom.jpg", chelsea())
    whichcat("catalog", "add", "pets")
    (before,) = whichcat("lookalike", saved("me.jpg", person()), "--json").lines[0]["pets"]

    ran = whichcat("train", "lookalike", "photos", "--out", "model", "--steps", 20, "--json")
    assert "broken.jpg: Skipped" in ran.err
    assert ran.lines[0]["new"].keys() == ran.lines[0]["shipped"].keys()
    assert "closest_in_group" in ran.lines[0]["new"]

    monkeypatch.setenv("WHICHCAT_MODELS", "model")
    (after,) = whichcat("lookalike", "me.jpg", "--json").lines[0]["pets"]
    assert after["name"] == "Tom"
    assert after["distance"] != before["distance"]


def test_too_few_subfolders_are_refused():
    saved("photos/Tom/1.jpg", chelsea())
    ran = whichcat("train", "lookalike", "photos", "--out", "model")
    assert (ran.status, "needs 4 subfolders" in ran.err) == (1, True)


def test_training_brings_matching_photos_together(tmp_path):
    random, groups = np.random.default_rng(0), np.arange(60) % 6
    features = (random.normal(size=(60, 12)) + 5).astype(np.float32)
    features[:, :6] += 8 * np.eye(6, dtype=np.float32)[groups]
    rows = train_rows(features, groups, Run(400, 0, tmp_path / "checkpoint.pt", unwatched))
    vectors = unit(apply(rows, features))
    apart, same = np.linalg.norm(vectors[:, None] - vectors, axis=2), groups[:, None] == groups
    assert apart[same].mean() < apart[~same].mean() / 2


def test_the_shipped_recipe_runs_on_a_sample_of_its_photos(vision):
    backbone = LookalikeModel.beside(SHIPPED).backbone
    people, pets = training_photos(shared("data"))
    assert not any("test" in photo.parts[-3:-1] for photo in people + pets)
    people = read_heads(vision, backbone, people[:120:2], Species.HUMAN)
    pets = read_heads(vision, backbone, pets[::45], Species.CAT, Species.DOG)
    readout = fit_readout(people, pets)
    white_haired, black_haired = (
        readout.vector(people[row].patches.features(readout.hair_probe), Species.HUMAN)
        for row in (0, 16)
    )
    assert white_haired[0] > 0 > black_haired[0]


@given(st.integers(0, 10**6))
def test_transport_matches_the_covariance_and_ridge_finds_a_planted_map(seed):
    random = np.random.default_rng(seed)
    values, onto = random.normal(size=(2, 50, 3)) @ (np.eye(3) + random.random((2, 3, 3)) / 2)
    assert np.allclose(np.cov((values @ transport(values, onto)).T), np.cov(onto.T))
    features = random.normal(size=(50, FEATURES))
    targets = features[:, [4, 9]] @ random.normal(size=(2, 3))
    fitted = apply(ridge(features, np.r_[4, 7, 9], targets, 0), features)
    assert np.allclose(fitted, targets - targets.mean(axis=0))
