"""Photos as people save and name them, through each door."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import saved, whichcat
from tests.photos import chelsea, chelsea_in_every_way, opened, unzipped, zipped

ODD_NAMES = ["no extension", "notes.txt", "clip.mp4", "a\nb.png", "[bold]*x*\x1b[2J.jpg", "-x.jpg"]
NOT_UTF8 = os.fsdecode(b"caf\xe9.jpg")


def test_every_way_of_saving_gets_the_answer_of_a_clean_jpeg():
    whichcat("register", "Chelsea", *(saved(f"{view}.jpg", chelsea(view)) for view in (1, 2, 3)))
    files = {"clean": chelsea()} | chelsea_in_every_way()
    clean, *others = whichcat("who", "--json", *map(saved, files, files.values())).lines
    (expected,) = clean["faces"]
    assert expected["name"] == "Chelsea"
    for line in others:
        (face,) = line["faces"]
        assert face["name"] == "Chelsea", line["photo"]
        assert face["box"] == pytest.approx(expected["box"], abs=15), line["photo"]


def test_any_file_name_gets_one_line():
    names = [saved(name, chelsea()) for name in (*ODD_NAMES, NOT_UTF8)]
    command = [sys.executable, "-m", "bot.cli", "who", "--json", "--", *names]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    assert [json.loads(line)["photo"] for line in lines] == names
    text = whichcat("who", "--", *names, "missing\n.jpg").out
    assert len(text.splitlines()) == len(names) + 1
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "command", [["register", "Tom", "cats/Tom"], ["import", "cats"], ["import", "cats.zip"]]
)
def test_a_photo_is_known_by_its_content(command):
    names = [*ODD_NAMES[:4], "cafe.jpg" if "cats.zip" in command else NOT_UTF8]
    files = {f"Tom/{name}": chelsea(view) for view, name in enumerate(names)}
    files["Tom/diary.txt"] = b"BMI: high"
    if "cats.zip" in command:
        saved("cats.zip", zipped(files))
    for name, file in files.items():
        saved(f"cats/{name}", file)
    os.mkfifo("cats/Tom/pipe")
    Path("cats/Tom/up").symlink_to("..")
    assert whichcat(*command, "--force").status == 0
    assert whichcat("cats", "--json").lines == [{"name": "Tom", "photos": len(names)}]


async def test_nothing_sent_or_stored_in_a_chat_has_exif(door):
    ways = chelsea_in_every_way()
    assert b"SecretCamera" in ways["turned JPEG"] + ways["turned HEIF"]
    await door.one("/register Chelsea", [ways["turned JPEG"], chelsea(1), chelsea(2)])
    pictures = []
    for way in ("turned HEIF", "turned AVIF", "Display P3 WEBP"):
        reply = await door.one("", [ways[way]])
        assert "That is Chelsea" in reply.text
        pictures.append(reply.picture)
    exported = unzipped((await door.one("/export")).file)
    pictures += [file for name, file in exported.items() if name.endswith(".jpg")]
    assert len(pictures) == 6
    assert not any(opened(picture).getexif() for picture in pictures)
    assert not any(
        b"SecretCamera" in file.read_bytes() for file in Path().glob("whichcat.sqlite3*")
    )
