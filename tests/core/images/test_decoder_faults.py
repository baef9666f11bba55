"""Whatever a decoder raises costs one file, and the job that it is part of goes on."""

import re
from pathlib import Path

import pillow_heif
import pytest
import pyvips
from PIL import WebPImagePlugin

from core.errors import DecoderFailedError
from core.evaluation.samples import embed_photos
from core.images.photos import decode
from core.retraining.animals import crop_heads
from core.retraining.detector import _load
from core.retraining.labels import LabelledPhoto
from tests.command import saved, whichcat
from tests.photos import chelsea, chelsea_image, encoded, unzipped, zipped

WORDS = "couldn't read that photo"
DECODERS = {
    "Pillow": (WebPImagePlugin.WebPImageFile, "load", "WEBP", 1, AttributeError),
    "libheif": (pillow_heif, "open_heif", "HEIF", 1, MemoryError),
    "libvips": (pyvips.Image, "write_to_memory", "TIFF", 4, Exception),
}


class Listener:
    def __init__(self):
        self.skipped = {}
        self.skip = self.skipped.__setitem__

    def track(self, items, _label):
        return items


@pytest.fixture(params=DECODERS)
def unlucky(request, monkeypatch):
    """A sound file, whose decoder breaks."""
    owner, function, kind, scale, error = DECODERS[request.param]
    image = chelsea_image()
    file = encoded(image.resize((image.width * scale, image.height * scale)), kind)

    def fail(*_, **__):
        raise error("a library's own bug")

    monkeypatch.setattr(owner, function, fail)
    return file


@pytest.fixture
def paths(unlucky):
    return [Path(saved("cats/Kit/a.jpg", unlucky)), Path(saved("cats/Kit/b.jpg", chelsea()))]


def test_the_host_is_told_the_cause(unlucky, caplog):
    with pytest.raises(DecoderFailedError):
        decode(unlucky)
    assert "a library's own bug" in caplog.text


@pytest.mark.usefixtures("paths")
def test_an_import_goes_on():
    assert re.search(f"a.jpg.*{WORDS}", whichcat("import", "cats").out)
    assert [(cat["name"], cat["photos"]) for cat in whichcat("cats", "--json").lines] == [
        ("Kit", 1)
    ]


@pytest.mark.usefixtures("paths")
def test_a_catalogue_goes_on():
    assert re.search(f"a.jpg.*{WORDS}", whichcat("catalog", "add", "cats").out)
    assert [each["pets"] for each in whichcat("catalog", "list", "--json").lines] == [1]


def test_an_evaluation_goes_on(vision, paths):
    samples, unreadable = embed_photos(vision, {"Kit": paths}, Listener().track)
    assert (list(unreadable), list(samples.paths)) == (paths[:1], paths[1:])


def test_an_embedders_training_goes_on(vision, paths):
    crops = crop_heads(vision, {"Kit": paths}, listener := Listener())
    assert (list(listener.skipped), [crop.path for crop in crops["Kit"]]) == (paths[:1], paths[1:])


def test_a_detectors_training_goes_on(paths):
    examples = _load(
        [LabelledPhoto(path, path, [], "train") for path in paths], listener := Listener()
    )
    assert (list(listener.skipped), len(examples)) == (paths[:1], 1)


def test_an_export_with_a_portrait_that_is_cut_short_comes_back_without_it():
    whichcat("register", "Kit", saved("a.jpg", chelsea()), saved("b.jpg", chelsea(2)))
    whichcat("export", "whole.zip")
    files = unzipped(Path("whole.zip").read_bytes())
    files["Kit/001.jpg"] = files["Kit/001.jpg"][:-20]
    ran = whichcat("import", "--gallery", "other", saved("cut.zip", zipped(files)))
    assert re.search("001.jpg.*cut short", ran.out)
    assert [cat["photos"] for cat in whichcat("cats", "--gallery", "other", "--json").lines] == [1]
