"""Who may do what in a group, and deleting what is stored."""

import pytest

from tests.database import filled_tables, rows_in
from tests.photos import cat_photos, chelsea, zipped


@pytest.fixture
def people(platform):
    return platform.in_group(1, admin=True), platform.in_group(2), platform.in_group(3)


async def test_by_default_a_cat_is_its_registrants_and_the_admins(people):
    admin, ann, bob = people
    await ann.register("Mochi")
    await bob.register("Luna")
    assert "2 in all" in (await bob.one("/register Mochi", cat_photos("Mochi")[1:2])).text
    photo = await bob.press(await bob.one("/cat Mochi"), "Photo 1")
    refusals = [
        await bob.press(photo, "Remove it"),
        await bob.press(await bob.press(photo, "Move to another cat"), "Luna"),
        await bob.press(await bob.one("/register Tom", cat_photos("Mochi")[:1]), "1 is Tom"),
    ]
    for text in ("/forget Mochi", "/archive Mochi", "/rename Mochi\nX", "/merge Luna\nMochi"):
        refusals.append(await bob.one(text))
    assert all("whoever registered Mochi" in refusal.text for refusal in refusals)
    assert "Only an admin" in (await bob.one("/settings")).text
    assert await bob.cats() == {"Luna": 1, "Mochi": 2}

    renamed = await ann.one("/rename Mochi\nBean")
    assert "whoever made that change" in (await bob.press(renamed, "Undo")).text
    assert "adding photos of Mochi" in (await bob.one("/undo")).text
    await admin.one("/forget Luna")
    assert await bob.cats() == {"Bean": 1}


async def test_settings_choose_who_may_change_and_each_press_is_checked(people, force):
    admin, ann, bob = people
    await ann.register("Mochi")
    await force("unsure")
    answer = await ann.one(photos=[cat_photos("Mochi")[1]])
    settings = await admin.one("/settings")
    assert "key is telegram:-100" in settings.text or "key is discord:" in settings.text
    await admin.press(settings, "Only admins may change")
    for refusal in (
        await ann.press(answer, "Yes, Mochi"),
        await ann.one("/register Tom", [chelsea()]),
        await ann.one("/import", [zipped({"Tom/1.jpg": chelsea()})]),
        await ann.one("/undo"),
    ):
        assert "Only an admin" in refusal.text
    await admin.press(settings, "Anyone may change anything")
    assert "now called Bean" in (await bob.one("/rename Mochi\nBean")).text
    admin.set_admin(False)
    assert "Only an admin" in (await admin.press(settings, "Only admins may change")).text


async def test_only_when_asked_ignores_plain_photos(telegram):
    admin = telegram.in_group(1, admin=True)
    assert len(await admin.say(photos=[chelsea()])) == 1
    await admin.press(await admin.one("/settings"), "Answer only when asked")
    assert await admin.say(photos=[chelsea()]) == []
    assert "don't know this cat" in (await admin.one("/who", [chelsea()])).text


async def test_everything_is_deleted_after_the_typed_confirmation(door, app, tmp_path):
    await door.one("/register Zebedee", [chelsea()])
    asked = await door.one(photos=[cat_photos("Luna")[0]])
    privacy = await door.one("/privacy")
    assert "30 days" in privacy.text
    assert "Nothing was deleted" in (await door.type_into(privacy, "Delete everything", "no")).text
    assert await door.cats() == {"Zebedee": 1}
    await door.one("/register Zebedee")
    done = await door.type_into(privacy, "Delete everything", "Delete everything")
    assert "Everything is deleted" in done.text
    assert await filled_tables(app) == []
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("whichcat.sqlite3*"))
    assert b"Zebedee" not in stored
    assert b"JFIF" not in stored
    assert "expired" in (await door.press(asked, "Find look-alikes")).text


async def test_deleting_one_chat_leaves_the_others(platform):
    for chat in (1, 2):
        await platform.one("/register Tom", [chelsea()], chat=chat)
    await platform.type_into(
        await platform.one("/privacy"), "Delete everything", "delete everything"
    )
    assert "That is Tom" in (await platform.one(photos=[chelsea(1)], chat=2)).text


async def test_a_member_deletes_only_their_own_photos(people, app):
    _, ann, bob = people
    await ann.register("Mochi", "Luna")
    await bob.one("/register Mochi", cat_photos("Mochi")[1:2])
    await ann.one(photos=[chelsea()])
    privacy = await ann.one("/privacy")
    if hasattr(ann, "env"):
        refusal = await ann.type_into(privacy, "Delete everything", "delete everything")
    else:
        refusal = await ann.press(privacy, "Delete everything")
    assert "Only an admin" in refusal.text
    await ann.type_into(privacy, "Delete my photos", "delete my photos")
    assert (await bob.cats(), await rows_in(app, "pictures")) == ({"Mochi": 1}, 1)
    assert "Luna" not in (await bob.one(photos=[cat_photos("Luna")[0]])).text
