import json
import shutil

import numpy as np
import pytest

from models.manifest import (
    BACKGROUND,
    EMBEDDER,
    FILES,
    MANIFEST,
    SCOUT,
    SHIPPED,
    ModelFolder,
    Sharpening,
    checksum,
)
from tests.command import saved, whichcat
from tests.photos import chelsea


def test_the_shipped_weights_fit_their_budget():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*") if file.is_file()) < 60_000_000


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (EMBEDDER, None, "embedder.onnx is missing"),
        (EMBEDDER, b"another network", "embedder.onnx does not match the manifest"),
        (SCOUT, None, "scout.onnx is missing"),
        (SCOUT, b"another network", "scout.onnx does not match the manifest"),
        (MANIFEST, b"{", "manifest.json is wrong"),
        (MANIFEST, b'{"format": 3}', "manifest.json is wrong at format"),
    ],
)
def test_a_broken_model_folder_stops_serve(tmp_path, monkeypatch, name, content, words):
    for file in {*FILES, SCOUT, MANIFEST} - {name}:
        shutil.copy(SHIPPED / file, tmp_path)
    if content:
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("WHICHCAT_MODELS", str(tmp_path))
    monkeypatch.setattr("bot.logs.start_logging", lambda _secrets: None)
    ran = whichcat("serve", "--port", 0)
    assert ran.status == 1
    assert words in ran.err


@pytest.mark.parametrize("has_scout", [False, True])
def test_a_folder_trained_with_an_earlier_release_names_cats(tmp_path, monkeypatch, has_scout):
    shipped, names = ModelFolder.open(SHIPPED).manifest, [*FILES, *[SCOUT] * has_scout]
    for name in names:
        shutil.copy(SHIPPED / name, tmp_path)
    heads = np.load(SHIPPED / BACKGROUND)[shipped.rules.nuisance_directions :]
    np.save(tmp_path / BACKGROUND, heads)
    released_rules = {"match", "near_miss", "same_pair", "different_pair", "near_tie"}
    released_rules |= {"tightening", "anchor_pull", "near_copy", "stray"}
    manifest = {
        "format": 1,
        "sha256": {name: checksum(tmp_path / name) for name in names},
        "detector": shipped.detector.model_dump(include={"side", "least_confidence"}),
        "embedder": shipped.embedder.model_dump(include={"side", "crop"}),
        "rules": shipped.rules.model_dump(include=released_rules),
    }
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))

    opened = ModelFolder.open(tmp_path).manifest
    assert opened.embedder.sharpening == Sharpening(below=0.17, radius=1 / 80, percent=150)
    monkeypatch.setenv("WHICHCAT_MODELS", str(tmp_path))
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()))
    assert "That is Chelsea." in whichcat("who", saved("b.jpg", chelsea(1))).out


def test_other_sharpening_is_another_embedder():
    shipped = ModelFolder.open(SHIPPED).manifest
    ways = [None] + [
        Sharpening(below=below, radius=radius, percent=percent)
        for below, radius, percent in [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)]
    ]
    embedders = [shipped.embedder.model_copy(update={"sharpening": way}) for way in ways]
    manifests = [shipped.model_copy(update={"embedder": embedder}) for embedder in embedders]
    assert len({ModelFolder(SHIPPED, manifest).embedder_id for manifest in manifests}) == len(ways)
