import shutil

import pytest

from models.manifest import EMBEDDER, FILES, MANIFEST, SCOUT, SHIPPED
from tests.command import whichcat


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
        (MANIFEST, b'{"format": 2}', "manifest.json is wrong at format"),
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
