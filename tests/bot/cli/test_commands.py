import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from tests.command import saved, whichcat
from tests.photos import cat_files, chelsea, chelsea_image, encoded, no_head, person, zipped


def test_who_prints_one_line_a_photo_and_goes_on_after_an_error():
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()))
    photos = [
        saved("b.jpg", chelsea(1)),
        "missing.jpg",
        saved("c.jpg", no_head()),
        saved("d", person()),
    ]
    ran = whichcat("who", "--json", *photos)
    named, missing, empty, human = ran.lines
    assert [line["photo"] for line in ran.lines] == photos
    (face,) = named["faces"]
    assert list(face) == ["box", "species", "verdict", "name", "votes", "candidates", "reason"]
    assert (face["species"], face["verdict"], face["name"], face["votes"]) == (
        "cat",
        "match",
        "Chelsea",
        1,
    )
    assert "No such file" in missing["error"]
    assert empty["faces"] == []
    assert [(face["species"], face["verdict"], face["name"]) for face in human["faces"]] == [
        ("human", "unknown", None)
    ]
    assert ran.status == 1
    assert whichcat("who", *photos[2:]).status == 0


def test_boxes_are_in_pixels_of_the_upright_original():
    image = chelsea_image()
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = image.resize((image.width * 6, image.height * 6)).transpose(Image.Transpose.ROTATE_90)
    files = saved("small.jpg", encoded(image)), saved("large.jpg", encoded(large, exif=exif))
    small, turned = (line["faces"][0]["box"] for line in whichcat("who", "--json", *files).lines)
    assert [edge / 6 for edge in turned] == pytest.approx(small, abs=12)


def test_galleries_are_separate():
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()), "--gallery", "telegram:-5")
    assert whichcat("cats", "--json").lines == []
    assert whichcat("cats", "--json", "--gallery", "telegram:-5").lines == [
        {"name": "Chelsea", "photos": 1}
    ]


def test_a_registration_that_stores_nothing_fails():
    ran = whichcat("register", "Tom", saved("a.jpg", person()))
    assert ran.status == 1
    assert "a person, not a cat" in ran.out


def test_import_takes_a_folder_for_each_cat_and_can_be_repeated():
    for name in ("Mochi", "Luna"):
        for index, path in enumerate(cat_files(name)[:3]):
            saved(f"cats/{name}/{index}.JPG", path.read_bytes())
    for clutter in ("Luna/.DS_Store", "Luna/Thumbs.db", "Luna/notes.txt", "__MACOSX/._Luna"):
        saved(f"cats/{clutter}", b"clutter")
    for added in (3, 0):
        ran = whichcat("import", "cats", "--json")
        assert (ran.status, [line["added"] for line in ran.lines]) == (0, [added, added])
    assert whichcat("cats").out == "Luna: 3 photos\nMochi: 3 photos\n"


def test_two_folders_that_would_make_one_cat_are_reported():
    saved("cats/Tom/1.jpg", chelsea())
    saved("cats/tom /1.jpg", chelsea(1))
    ran = whichcat("import", "cats")
    assert (ran.status, ran.out.count("would make the same cat")) == (1, 2)
    assert whichcat("cats", "--json").lines == []


def test_a_refused_folder_cannot_send_codes_to_the_terminal():
    saved("cats.zip", zipped({"Luna/a.jpg": chelsea(), "Luna\x1b/b.jpg": chelsea(1)}))
    ran = whichcat("import", "cats.zip")
    assert r"Luna\x1b: Another folder's name" in ran.out


async def test_commands_can_share_a_new_database(spawn):
    photo = saved("a.jpg", chelsea())
    runs = [await spawn("register", "Tom", photo, "--gallery", number) for number in range(3)]
    assert await asyncio.gather(*(run.status() for run in runs)) == [0, 0, 0]


def test_naming_imports_no_torch():
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "bot.cli",
        "who",
        saved("a.jpg", chelsea()),
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "ultralytics"}


def test_import_takes_a_zip_with_flat_names_and_says_which_gallery():
    photos = {"cats/Tom_1.jpg": chelsea(), "cats/tom_2.jpg": chelsea(1), "cats/IMG_7.jpg": b""}
    ran = whichcat("import", saved("cats.zip", zipped(photos)), "--gallery", "telegram:-5")
    assert (ran.status, ran.out) == (0, "Registered Tom with 2 photos.\n")
    assert "IMG_7.jpg: Skipped. Nothing says which cat" in ran.err
    assert "The gallery telegram:-5 has 1 cat." in ran.err


def test_an_export_restores_from_its_zip_and_from_its_unpacked_folder():
    whichcat("register", "a/b", saved("a.jpg", chelsea()), saved("b.jpg", chelsea(1)))
    assert whichcat("export", "out/cats.zip", "--json").lines == [
        {"zip": "out/cats.zip", "gallery": "local", "cats": 1, "photos": 2}
    ]
    shutil.unpack_archive("out/cats.zip", "unpacked")
    for source in ("out/cats.zip", "unpacked"):
        assert whichcat("import", source, "--gallery", source).status == 0
        assert whichcat("cats", "--gallery", source).out == "a/b: 2 photos\n"


def test_an_export_replaces_only_an_earlier_export():
    whichcat("register", "Tom", saved("a.jpg", chelsea()))
    assert [whichcat("export", "backup.zip").status for _ in range(2)] == [0, 0]
    saved("originals.zip", zipped({"Tom/1.jpg": chelsea()}))
    for target, gallery, words in (
        ("originals.zip", "local", "is not an export"),
        ("backup.zip", "mistyped", "has no cats"),
    ):
        before = Path(target).read_bytes()
        ran = whichcat("export", target, "--gallery", gallery)
        assert (ran.status, words in ran.err, Path(target).read_bytes()) == (1, True, before)


def test_importing_what_is_no_zip_or_has_no_cats_is_an_error():
    saved("empty/notes.txt", b"")
    for source, words in ((saved("a.zip", b"text"), "not a zip"), ("empty", "no photos")):
        ran = whichcat("import", source)
        assert (ran.status, words in ran.err) == (1, True)
