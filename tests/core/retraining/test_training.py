"""Short real trainings, each exported and then served."""

import shutil
import sqlite3
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock

from models.manifest import DETECTOR, EMBEDDER, SCOUT, SHIPPED, ModelFolder
from models.training.backbones import backbone
from tests.command import eventually, saved, whichcat
from tests.photos import cat_files, chelsea, no_head, opened, shared

OWNERS = (
    "ricepastem-001",
    "ricepastem-002",
    "ricepastem-003",
    "riwawa-001",
    "riwawa-002",
    "ekaterinac-001",
)


@pytest.fixture(scope="module")
def animals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("animals")
    for cat in OWNERS:
        for photo in sorted(shared(f"data/identity/train-cats/{cat}").iterdir())[:4]:
            saved(folder / cat / photo.name, photo.read_bytes())
    saved(folder / OWNERS[0] / "broken.jpg", b"no photo")
    saved(folder / OWNERS[0] / "lunch.jpg", no_head())
    return folder


def files_changed(folder):
    new, shipped = (ModelFolder.open(Path(path)).manifest.sha256 for path in (folder, SHIPPED))
    return {name for name in (DETECTOR, SCOUT, EMBEDDER) if new.get(name) != shipped[name]}


def who(photo):
    return whichcat("who", "--json", photo).lines[0]["faces"][0]


@pytest.mark.parametrize(
    "options", [["--loss", "contrastive"], ["--full"], ["--preset", "published", "--alpha", 0.5]]
)
def test_a_gallery_keeps_its_cats_under_a_newly_trained_embedder(animals, options, monkeypatch):
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()))
    whichcat("register", "Mochi", *cat_files("Mochi")[:3])
    before = who(saved("b.jpg", chelsea(1)))

    ran = whichcat("train", "embedder", animals, "--out", "model", "--steps", 3, *options)
    assert ran.status == 0
    assert "than the shipped one" in ran.out or "as well as the shipped one" in ran.out
    assert "broken.jpg: Skipped" in ran.err
    assert "lunch.jpg: Skipped" in ran.err
    assert files_changed("model") == {EMBEDDER}
    assert not Path("model/unfinished").exists()

    monkeypatch.setenv("WHICHCAT_MODELS", "model")
    after = who("b.jpg")
    assert after["candidates"][0]["name"] == "Chelsea"
    assert after["candidates"] != before["candidates"]
    if "published" in options:
        rules = ModelFolder.open(Path("model")).manifest.rules
        assert (rules.match[2], rules.anchor_pull) == (0.5, 0)
        assert (rules.same_pair, rules.different_pair) == (0.6, 1.2)
    else:
        assert after["name"] == "Chelsea"


@pytest.fixture
def _label_studio_export(vision):
    saved("export/classes.txt", b"Cat\n")
    for view in range(6):
        saved(f"export/images/{view}.jpg", chelsea(view))
        width, height = opened(chelsea(view)).size
        box = vision.look(chelsea(view)).heads[0].box.scaled(1 / width, 1 / height)
        label = " ".join(map(str, (0, *box.centre, box.width, box.height)))
        saved(f"export/labels/{view}.txt", label.encode())


@pytest.mark.usefixtures("_label_studio_export")
def test_a_detector_trained_on_a_label_studio_export_is_served(monkeypatch):
    ran = whichcat("train", "detector", "export", "--out", "model", "--steps", 2, "--json")
    assert ran.lines[0]["new"] == {"cat_found": 1}
    assert "No dog or human is labelled" in ran.err
    assert files_changed("model") == {DETECTOR, SCOUT}
    assert not Path("model", SCOUT).exists()
    monkeypatch.setenv("WHICHCAT_MODELS", "model")
    whichcat("register", "Chelsea", "export/images/0.jpg")
    assert who("export/images/1.jpg")["name"] == "Chelsea"


@pytest.mark.usefixtures("_label_studio_export")
def test_a_scout_that_has_learned_nothing_leaves_the_finding_to_the_detector(monkeypatch):
    untrained = partial(backbone, pretrained=False)
    monkeypatch.setattr("models.training.scout_network.backbone", untrained)
    ran = whichcat("train", "scout", "export", "--out", "model", "--steps", 2, "--json")
    assert ran.lines[0]["new"] == {"cat_found": 1}
    assert files_changed("model") == {SCOUT}
    assert SCOUT in ModelFolder.open(Path("model")).files


async def test_a_change_of_model_can_be_killed_halfway(spawn, tmp_path):
    photos = [saved(f"{view}.jpg", chelsea(view / 20)) for view in range(40)]
    assert await (await spawn("register", "Chelsea", *photos)).status() == 0
    shipped = ModelFolder.open(SHIPPED).manifest
    shutil.copytree(SHIPPED, "model")
    wider = shipped.embedder.model_copy(update={"crop": 1.3})
    other = ModelFolder.describe(Path("model"), shipped.detector, wider, shipped.rules)
    other.save()

    def embedded():
        with closing(sqlite3.connect(tmp_path / "whichcat.sqlite3")) as database:
            return database.execute(
                "SELECT count(*) FROM vectors WHERE model = ?", [other.embedder_id]
            ).fetchone()[0]

    switch = await spawn("who", photos[0], WHICHCAT_MODELS="model")
    await eventually(embedded)
    switch.process.kill()
    await switch.status()
    assert 0 < embedded() < len(photos)
    await spawn("serve", "--port", 0, WHICHCAT_MODELS="model")
    await eventually(lambda: embedded() == len(photos))
    again = await spawn("who", saved("new.jpg", chelsea(3)), WHICHCAT_MODELS="model")
    await again.says("That is Chelsea.")


def refusal(*arguments):
    ran = whichcat("train", "embedder", *arguments)
    assert ran.status == 1
    return ran.err


def test_bad_input_is_named_before_any_work(animals, monkeypatch):
    Path("empty").mkdir()
    assert "no subfolder with photos" in refusal("empty", "--out", "model")
    saved("few/Tom/1.jpg", chelsea())
    assert "Too few animals" in refusal("few", "--out", "model")
    assert "needs --loss triplet" in refusal(
        animals, "--out", "model", "--loss", "supcon", "--alpha", 1
    )
    assert not Path("model").exists()

    assert "in use" in refusal(animals, "--out", "few")
    saved("stopped/unfinished/0123.pt", b"another job's checkpoint")
    assert "other photos or options" in refusal(animals, "--out", "stopped")
    with FileLock("stopped/unfinished/lock"):
        assert "a training that is running" in refusal(animals, "--out", "stopped")

    monkeypatch.setitem(sys.modules, "timm", None)
    assert 'pip install ".[train]"' in refusal(animals, "--out", "model")
