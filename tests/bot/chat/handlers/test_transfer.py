"""Zips in and out of a chat."""

import dataclasses
import json
import zipfile

import pytest
from PIL import Image

from bot.web.adapter import PageChannel
from core import limits
from core.entities import Change, Kind
from core.permissions import Actor, Editors, GallerySettings
from core.transfer.importing import plan_import
from core.transfer.sources import files_of_upload
from tests.photos import cat_photos, chelsea, encoded, no_head, opened, sources, unzipped, zipped


async def contents(app, gallery):
    """All that an export holds of a gallery, in a form that can be compared."""
    (part,) = await app.exporter.plan(gallery)
    cats = {}
    for share in part.shares:
        cat, photos = share.record.cat, share.record.photos
        jpegs = await app.galleries.portraits(gallery, [photo.id for photo in photos])
        cats[dataclasses.replace(cat, id=0)] = (
            jpegs,
            [dataclasses.replace(photo, id=0) for photo in photos],
            share.record.sightings,
        )
    return part.settings, cats


async def restore(app, gallery, file, is_admin=True):
    plan = await plan_import(files_of_upload(file), is_zip=True)
    change = Change(gallery, Actor("importer", is_admin), Kind.IMPORT)
    return [result async for _, result in app.importer.run(plan, change)]


async def test_a_zip_is_imported_reported_and_undone_as_one(door):
    files = {
        "shelter/Zoë 猫/1.jpg": chelsea(),
        "shelter/Zoë 猫/lunch.jpg": no_head(),
        "shelter/Luna_1.jpg": cat_photos("Luna")[0],
        "shelter/Luna_2.jpg": cat_photos("Luna")[1],
        "shelter/notes.txt": b"clutter",
        "__MACOSX/shelter/._Luna_1.jpg": b"clutter",
        "../outside/1.jpg": cat_photos("Mochi")[0],
    }
    report = await door.one("/import", [zipped(files)])
    assert "Imported 3 photos of 2 cats into this chat's gallery, " in report.text
    assert "I skipped 1 file:\n• shelter/Zoë 猫/lunch.jpg: I can't find a face" in report.text
    assert await door.cats() == {"Luna": 2, "Zoë 猫": 1}
    await door.press(report, "Undo")
    assert await door.cats() == {}


async def test_a_zip_may_follow_its_command_and_is_no_photo(door):
    file = zipped({"Tom/1.jpg": chelsea()})
    assert "use /import" in (await door.one(photos=[file])).text
    assert "Imported 1 photo" in (await door.one("/import", [file])).text
    assert "already had 1 photo" in (await door.one("/import", [file])).text


async def test_parts_fit_and_restore_an_equal_gallery_in_any_order(page, app, force, monkeypatch):
    await page.register("Mochi", "Luna", photos=2)
    await page.one("/register ../x", [chelsea()])
    await force("tie")
    await page.press(await page.one(photos=[cat_photos("Mochi")[2]]), "Mochi")
    await page.one("/archive Luna")
    await page.press(await page.one("/settings"), "Only admins may change")
    limit = 70_000
    monkeypatch.setattr(
        PageChannel, "platform", dataclasses.replace(PageChannel.platform, file_bytes=limit)
    )
    parts = [reply.file for reply in await page.say("/export")]
    assert len(parts) > 1
    assert max(map(len, parts)) <= limit

    monkeypatch.setattr(app.vision, "look", None)
    for part in reversed(parts):
        await restore(app, "copy", part)
    settings, cats = await contents(app, "copy")
    assert (settings, cats) == await contents(app, "local")
    assert settings.editors is Editors.ADMINS
    assert sum(len(sightings) for _, _, sightings in cats.values()) == 1


async def test_restoring_deletes_nothing_and_a_member_sets_no_settings(page, app):
    await page.register("Mochi", "Luna")
    await page.press(await page.one("/settings"), "Anyone may change anything")
    export = (await page.one("/export")).file
    await app.registry.register("other", "mochi", sources(chelsea()))
    await app.registry.register("other", "Moon", sources(cat_photos("Luna")[0]))
    await restore(app, "other", export, is_admin=False)
    cats = await app.galleries.cats("other")
    assert [(cat.name, cat.photos, cat.registered_by) for cat in cats] == [
        ("mochi", 2, None),
        ("Moon", 1, None),
    ]
    assert await app.galleries.settings("other") == GallerySettings()


async def test_an_edited_export_stores_no_exif_and_no_whole_photo(page, app):
    await page.register("Mochi", photos=3)
    files = unzipped((await page.one("/export")).file)
    await page.one("/forget Mochi")
    exif = Image.Exif()
    exif[270] = "at home"
    files["Mochi/001.jpg"] = encoded(opened(files["Mochi/001.jpg"]), exif=exif)
    files["Mochi/002.jpg"] = chelsea()
    del files["Mochi/003.jpg"]
    files["Mochi/added.jpg"] = cat_photos("Mochi")[3]
    report = await page.one("/import", [zipped({f"backup/{k}": v for k, v in files.items()})])
    assert "002.jpg: That photo is damaged" in report.text
    assert "003.jpg: I can't open that file: it is missing" in report.text
    assert await page.cats() == {"Mochi": 2}
    assert b"at home" not in (await page.one("/export")).file


def with_password():
    file = bytearray(zipped({"Tom/1.jpg": chelsea()}))
    file[file.rindex(b"PK\x01\x02") + 8] |= 1
    return bytes(file)


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (chelsea, "not a zip"),
        (lambda: zipped({"Tom/1.jpg": chelsea()})[:-40], "damaged"),
        (lambda: zipped({"IMG_1.jpg": chelsea()}), "no photos with a cat's name"),
        (lambda: zipped({f"Tom/{n}.jpg": bytes(40_000_000) for n in range(3)}), "20 times"),
        (lambda: zipped({f"Tom/{n}.jpg": b"" for n in range(2001)}), "2,000 photos"),
        (lambda: zipped({"Tom/1.jpg": chelsea()}, zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: zipped({f"{'x' * 65}/1.jpg": chelsea()}), "64 characters"),
        (lambda: zipped({"manifest.json": json.dumps({"whichcat_export": 2})}), "newer whichcat"),
        (lambda: zipped({"manifest.json": " " * 3_000_001}), "limit of 3 MB"),
        (lambda: zipped({f"{n}/manifest.json": b"" for n in range(4001)}), "2,000 photos"),
        (with_password, "password"),
    ],
)
async def test_a_bad_zip_is_explained_and_changes_nothing(page, file, words):
    assert words in (await page.one("/import", [file()])).text
    assert await page.cats() == {}


async def test_a_full_gallery_takes_no_more_cats_from_a_zip(page, monkeypatch):
    monkeypatch.setattr(limits, "CATS_IN_GALLERY", 1)
    file = zipped({"Luna/1.jpg": cat_photos("Luna")[0], "Tom/1.jpg": chelsea()})
    assert "Tom/1.jpg: This gallery is at its limit" in (await page.one("/import", [file])).text
    assert await page.cats() == {"Luna": 1}


async def test_an_import_can_be_undone_after_the_cat_that_it_replaced_has_expired(page, pass_days):
    await page.register("Mochi")
    await page.one(photos=[cat_photos("Mochi")[0]])
    export = (await page.one("/export")).file
    await page.one("/forget Mochi")
    await pass_days(20)
    await page.one("/import", [export])
    await pass_days(20)
    assert "Mochi: 40 days ago" in (await page.one("/seen")).text
    assert "Undone: an import" in (await page.one("/undo")).text
