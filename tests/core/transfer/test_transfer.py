import io
import json
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, strategies

from core import limits
from core.entities import Change, Kind
from core.errors import BrokenManifestError, NoNameError
from core.galleries.corrections import Claim
from core.images.files import is_clutter
from core.names import clean_name, name_key
from core.permissions import HOST
from core.storage.edit import editing
from core.storage.pictures import delete_pictures
from core.transfer.exporting import PICTURES_AT_ONCE, folder_names
from core.transfer.importing import plan_import
from core.transfer.layout import photos_by_cat, root_of_zip
from core.transfer.manifest import MANIFEST, read_manifest
from core.transfer.sources import files_of_upload
from tests.command import saved, whichcat
from tests.database import kept_heads
from tests.photos import chelsea, unzipped, zipped


@pytest.mark.parametrize(
    ("files", "cats"),
    [
        ("Luna/1.jpg Tom/a/b.jpg", {"Luna": 1, "Tom": 1}),
        ("Luna_1.jpg luna-2.jpg Luna(3).jpg Luna4.jpg Luna.jpg", {"Luna": 5}),
        ("R2D2_1.jpg A123456.jpg 猫_1.jpg", {"R2D2": 1, "A123456": 1, "猫": 1}),
        ("Luna/1.jpg luna_2.jpg IMG_0001.jpg 20240101_120000.jpg PXL_2024_1.jpg", {"Luna": 2}),
        ("a/b/Luna/1.jpg a/b/Tom/1.jpg a/b/cover.jpg", {"Luna": 1, "Tom": 1, "cover": 1}),
        ("cats/Luna/1.jpg", {"Luna": 1}),
        ("cats/Luna_1.jpg cats/Tom_1.jpg", {"Luna": 1, "Tom": 1}),
        ("Luna/IMG_1.jpg Luna/IMG_2.jpg", {"Luna": 2}),
        ("Luna/front.jpg Luna/side.jpg", {"Luna": 2}),
        ("Luna/luna_asleep_1.jpg Luna/eating_2.jpg", {"Luna": 2}),
        ("Luna/2023/1.jpg Luna/2024/1.jpg", {"Luna": 2}),
    ],
)
def test_a_zips_layout_names_its_cats(files, cats):
    paths = list(map(PurePosixPath, files.split()))
    found, _ = photos_by_cat(paths, root_of_zip(paths))
    assert {name: len(photos) for name, photos in found.items()} == cats


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "Zoë猫"), ("cp437", "Zoë")])
def test_a_name_that_is_not_marked_as_utf8_is_read(encoding, name):
    stand_in = b"x" * len(name.encode(encoding))
    file = zipped({f"{stand_in.decode()}\\1.jpg": b""}).replace(stand_in, name.encode(encoding))
    assert list(files_of_upload(file)) == [PurePosixPath(name, "1.jpg")]


AWKWARD = ["../x", "_._x", "a/b", "a_b", "A\\B", "CON", "nul.txt", "manifest.json", "🐈" * 64]


@given(strategies.lists(strategies.sampled_from(AWKWARD) | strategies.text(max_size=20)))
def test_any_names_get_safe_and_distinct_folders(typed):
    names = {}
    for text in typed:
        with suppress(NoNameError):
            names[name_key(text)] = clean_name(text)
    folders = folder_names(list(names.values()))
    assert len(set(map(name_key, folders)) - {"manifest.json"}) == len(names)
    for folder in folders:
        assert PureWindowsPath(folder).parts == (folder,)
        assert not PureWindowsPath(folder).is_reserved()
        assert not is_clutter(folder)
        assert len(folder.encode()) <= 255


@pytest.mark.parametrize("field", ["photos", "sightings", "cats"])
def test_reading_a_manifest_stops_at_its_first_error(field):
    cat = {
        "name": "Tom",
        "registered_by": None,
        "is_archived": False,
        "photos": [],
        "sightings": {},
    }
    wrong = dict.fromkeys(map(str, range(100)), 1) if field == "sightings" else [0] * 100
    cats = wrong if field == "cats" else [cat | {field: wrong}]
    with pytest.raises(BrokenManifestError) as raised:
        read_manifest(json.dumps({"whichcat_export": 1, "settings": {}, "cats": cats}).encode())
    assert raised.value.__cause__.error_count() == 1


def test_a_folders_unreadable_manifest_is_named():
    saved("cats/Tom/1.jpg", chelsea())
    Path("cats", MANIFEST).symlink_to("gone")
    ran = whichcat("import", "cats")
    assert (ran.status, f"{MANIFEST} can't be read" in ran.err) == (1, True)


async def test_a_chat_can_import_each_part_of_a_gallery_with_many_sightings(app, monkeypatch):
    monkeypatch.setattr(limits, "CHAT_MANIFEST_BYTES", 25_000)
    for head in await kept_heads(app, "home", 3):
        cat = (await app.corrections.claim("home", HOST, Claim(head, f"cat {head}"))).cat
        async with editing(app.database, Change("home", HOST, Kind.IMPORT)) as edit:
            await edit.restore_sightings(cat, {f"{head}{n:063}": time.time() for n in range(100)})
    sightings = []
    for part in await app.exporter.plan("home", 10**7):
        await app.exporter.write(part, file := io.BytesIO())
        plan = await plan_import(files_of_upload(file.getvalue()), is_zip=True)
        sightings.append([len(batch.saved.sightings) for batch in plan.batches])
    assert sightings == [[101, 101], [101]]


async def test_an_export_lists_the_photos_that_are_still_there(app):
    first, *others, last = await kept_heads(app, "home", 2 * PICTURES_AT_ONCE + 1)
    await app.corrections.claim("home", HOST, Claim(first, "Tom", earlier=others))
    await app.corrections.claim("home", HOST, Claim(last, "Kit"))
    (part,) = await app.exporter.plan("home")
    async with app.database.writing() as connection:
        await delete_pictures(connection, [first])
    await app.exporter.write(part, file := io.BytesIO())
    files = unzipped(file.getvalue())
    cats = read_manifest(files.pop(MANIFEST)).cats
    assert [len(cat.photos) for cat in cats] == [1, len(others)]
    assert [photo.file for cat in cats for photo in cat.photos] == list(files)
