from pathlib import Path

import pytest

from core.errors import SetupError
from core.retraining.labels import read_labelled
from tests.command import saved


def folder(labels, **extra_files):
    saved("set/images/a.b.jpg", b"")
    saved("set/labels/a.b.txt", labels.encode())
    for name, text in extra_files.items():
        saved(f"set/{name.replace('_', '.')}", text.encode())
    return Path("set")


@pytest.mark.parametrize(
    ("labels", "files"),
    [
        ("0 0.5 0.5 0.5 0.25\n", {}),
        ("\ufeff\r\n0.0\t.5  5e-1 0.50 0.25 \r\n\r\n", {}),
        ("1 0.5 0.5 0.5 0.25", {"classes_txt": "Beagle dog\r\nCatFace\r\n", "notes_json": "{}"}),
        ("2 0.5 0.5 0.5 0.25", {"data_yaml": "names: [person, dog, cat_head]"}),
        ("5 0.5 0.5 0.5 0.25", {"data_yml": "names:\n  5: CAT"}),
    ],
)
def test_one_cat_however_it_is_written(labels, files):
    ((head,),) = (photo.heads for photo in read_labelled(folder(labels, **files)))
    assert (head.species, head.box) == ("cat", (0.25, 0.375, 0.75, 0.625))


def test_both_ways_of_nesting_the_splits():
    for image, label in (("images/val", "labels/val"), ("test/images", "test/labels")):
        saved(f"set/{image}/x.png", b"")
        saved(f"set/{label}/x.txt", b"1 .5 .5 .5 .5")
    photos = read_labelled(folder(""))
    assert {photo.split: len(photo.heads) for photo in photos} == {"train": 0, "val": 1, "test": 1}


@pytest.mark.parametrize(
    ("labels", "files", "words"),
    [
        ("0 .5 .5 .5 .5\n0 0,5 0,5 0,5 0,5", {}, "a.b.txt, line 2: .* is not five numbers"),
        ("0 120 80 40 40", {}, "not in fractions"),
        ("0 nan .5 .5 .5", {}, "not in fractions"),
        ("15 .5 .5 .5 .5", {}, "class other than 0, 1, 2"),
        ("0 .5 .5 .5 .5", {"classes_txt": "face"}, "Rename it to cat, dog or human"),
        ("", {}, "no labelled photos"),
    ],
)
def test_a_label_that_cannot_be_read_is_named(labels, files, words):
    with pytest.raises(SetupError, match=words):
        read_labelled(folder(labels, **files))
