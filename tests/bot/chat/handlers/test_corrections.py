"""Confirming and correcting answers, and the sightings that follow from them."""

from PIL import ImageOps

from bot.chat.handlers import corrections, who
from core import limits
from core.galleries.strangers import HEADS_IN_VOTE
from tests.database import kept_heads
from tests.photos import cat_photos, chelsea, encoded, opened, side_by_side


async def sightings(door):
    return (await door.one("/seen")).text.splitlines()[1:-2]


async def test_probably_is_added_only_once_confirmed_and_only_once(door, force):
    await door.register("Mochi")
    await force("unsure")
    answer = await door.one(photos=[cat_photos("Mochi")[1]])
    assert answer.text.startswith("Probably Mochi?")
    assert list(answer.buttons) == ["Yes, Mochi", "Another cat", "New cat"]
    assert (await door.cats(), await sightings(door)) == ({"Mochi": 1}, ["• Mochi: not seen yet"])
    assert "2 in all" in (await door.press(answer, "Yes, Mochi")).text
    assert "already have" in (await door.press(answer, "Yes, Mochi")).text
    assert await door.cats() == {"Mochi": 2}
    assert await sightings(door) == ["• Mochi: just now (1 sighting)"]


async def test_a_tie_offers_each_name_and_a_second_name_moves_nothing_unasked(door, force):
    await door.register("Mochi", "Luna")
    await force("tie")
    answer = await door.one(photos=[cat_photos("Luna")[1]])
    await door.press(answer, "Mochi")
    question = await door.press(answer, "Luna")
    assert "already registered as Mochi" in question.text
    assert await door.cats() == {"Luna": 1, "Mochi": 2}
    await door.press(question, "Move it anyway")
    assert await door.cats() == {"Luna": 2, "Mochi": 1}
    assert await sightings(door) == ["• Mochi: not seen yet", "• Luna: just now (1 sighting)"]


async def test_wrong_cat_withdraws_the_sighting_and_the_name(door, force):
    await door.register("Mochi", "Luna")
    await force("match")
    photo = cat_photos("Mochi")[1]
    for _ in range(2):
        answer = await door.one(photos=[photo])
    assert await door.cats() == {"Luna": 1, "Mochi": 1}
    assert await sightings(door) == ["• Luna: not seen yet", "• Mochi: just now (1 sighting)"]

    choice = await door.press(answer, "Wrong cat")
    assert list(choice.buttons) == ["Luna", "New cat"]
    assert "Mochi" not in (await door.one(photos=[photo])).text
    assert await sightings(door) == ["• Luna: not seen yet", "• Mochi: not seen yet"]
    await door.press(choice, "Luna")
    await door.press(answer, "Wrong cat")
    assert "That is Luna." in (await door.one(photos=[photo])).text
    assert await sightings(door) == ["• Mochi: not seen yet", "• Luna: just now (1 sighting)"]


async def test_wrong_cat_holds_for_a_copy_of_the_photo_and_for_no_other_photo(page, force):
    await page.one("/register Chelsea", photos=[chelsea()])
    await force("match")
    await page.press(await page.one(photos=[chelsea(2)]), "Wrong cat")
    copy = encoded(ImageOps.scale(opened(chelsea(2)), 0.8), quality=70)
    assert "Chelsea" not in (await page.one(photos=[copy])).text
    assert (
        "That is Chelsea" in (await page.one(photos=[encoded(ImageOps.mirror(opened(copy)))])).text
    )


async def test_registering_a_copy_overrules_wrong_cat(page, force):
    await page.one("/register Chelsea", photos=[chelsea()])
    await force("match")
    await page.press(await page.one(photos=[chelsea(2)]), "Wrong cat")
    copy = encoded(ImageOps.scale(opened(chelsea(2)), 0.8), quality=70)
    await page.one("/register Chelsea", photos=[copy])
    for photo in (copy, chelsea(2)):
        assert "That is Chelsea" in (await page.one(photos=[photo])).text


async def test_a_new_cat_under_a_known_name_is_checked_first(door, force):
    await door.register("Mochi")
    await force("unknown")
    answer = await door.one(photos=[chelsea()])
    assert "64 characters" in (await door.type_into(answer, "New cat", "x" * 65)).text
    question = await door.type_into(answer, "New cat", " mochi")
    assert "already know a cat called Mochi" in question.text
    await door.type_into(question, "No, another name", "Chelsea")
    assert await door.cats() == {"Chelsea": 1, "Mochi": 1}


async def test_a_returning_stranger_is_registered_with_its_earlier_photos(door, force):
    await force("match", near_copy=1e-3)
    first = await door.one(photos=[chelsea()])
    assert "seen it before" not in first.text + (await door.one(photos=[chelsea()])).text
    again = await door.one(photos=[chelsea(2)])
    assert "seen it before" in again.text
    assert opened(again.picture).height > opened(first.picture).height
    await door.type_into(again, "New cat with both photos", "Chelsea")
    assert await door.cats() == {"Chelsea": 2}
    assert await sightings(door) == ["• Chelsea: just now (2 sightings)"]


async def test_a_stranger_is_found_again_among_many(app, force):
    async def record(photo):
        (seen,) = await app.sightings.record("home", await app.naming.who("home", photo), "Ann")
        return seen

    await force("match", near_copy=1e-3)
    await kept_heads(app, "home", 3 * HEADS_IN_VOTE)
    first = await record(chelsea())
    assert (await record(chelsea(2))).earlier[0] == first.head


async def test_other_strangers_and_companions_are_not_earlier_photos(page, force):
    await page.one(photos=[cat_photos("Mochi")[0]])
    assert "seen it before" not in (await page.one(photos=[chelsea()])).text
    await page.type_into(await page.one("/privacy"), "Delete everything", "delete everything")
    await force("match", near_copy=1e-3)
    pair = side_by_side(cat_photos("Luna")[0], chelsea())
    for _ in range(2):
        assert "seen it before" not in (await page.one(photos=[pair])).text


async def test_the_longest_missing_come_first_by_the_photos_date(page, force, pass_days):
    await page.register("Luna", "Mochi")
    await force("tie")
    early = await page.one(photos=[cat_photos("Mochi")[1]])
    await pass_days(3)
    await page.press(await page.one(photos=[cat_photos("Luna")[1]]), "Luna")
    await page.press(early, "Mochi")
    await pass_days(40)
    assert await sightings(page) == [
        "• Mochi: 43 days ago (1 sighting)",
        "• Luna: 40 days ago (1 sighting)",
    ]


async def test_at_the_limit_the_most_redundant_confirmed_photo_gives_way(page, force, monkeypatch):
    async def confirm(photo):
        return await page.press(await page.one(photos=[photo]), "Yes, Tom")

    async def is_kept(photo):
        return "That is Tom" in (await page.one(photos=[photo])).text

    await page.one("/register Tom", [chelsea()])
    await force("unsure")
    monkeypatch.setattr(limits, "PHOTOS_OF_CAT", 1)
    assert "didn't add it" in (await confirm(chelsea(3))).text
    monkeypatch.setattr(limits, "PHOTOS_OF_CAT", 3)
    distinct, redundant, newest = cat_photos("Mochi")[0], chelsea(1), cat_photos("Luna")[0]
    await confirm(distinct)
    await confirm(redundant)
    assert "replaces" in (await confirm(newest)).text
    photos = chelsea(), distinct, redundant, newest
    assert [await is_kept(photo) for photo in photos] == [True, True, False, True]
    await page.one("/undo")
    assert [await is_kept(photo) for photo in photos] == [True, True, True, False]


async def test_a_crowd_gets_a_button_for_each_cat(door, monkeypatch):
    monkeypatch.setattr(who, "MOST_BUTTONS", 2)
    answer = await door.one(photos=[side_by_side(cat_photos("Luna")[0], chelsea())])
    assert list(answer.buttons) == ["Cat 1", "Cat 2"]
    await door.type_into(await door.press(answer, "Cat 2"), "New cat", "Tom")
    assert await door.cats() == {"Tom": 1}


async def test_many_cats_are_offered_closest_first_and_can_be_typed(page, force, monkeypatch):
    monkeypatch.setattr(corrections, "NAMES_A_PAGE", 1)
    await page.register("Luna", "Mochi")
    await force("unknown")
    choice = await page.press(await page.one(photos=[cat_photos("Mochi")[1]]), "A cat you know")
    assert list(choice.buttons) == ["Mochi", "Next page", "Type the name", "New cat"]
    guess = await page.type_into(choice, "Type the name", "Lunna")
    await page.press(guess, "Luna")
    assert await page.cats() == {"Luna": 2, "Mochi": 1}


async def test_a_button_follows_a_rename_and_expires_with_its_cat(page, force):
    await page.register("Mochi")
    await force("unsure")
    answer = await page.one(photos=[cat_photos("Mochi")[1]])
    await page.one("/rename Mochi, Bean")
    assert "photo of Bean" in (await page.press(answer, "Yes, Mochi")).text
    await page.one("/forget Bean")
    assert "expired" in (await page.press(answer, "Yes, Mochi")).text
    assert await page.cats() == {}


async def test_registering_a_misnamed_photo_corrects_its_sighting(page, force):
    await page.register("Mochi")
    await force("match")
    assert "That is Mochi" in (await page.one(photos=[chelsea()])).text
    await page.press(await page.one("/register Tom", [chelsea()]), "1 is Tom")
    assert await sightings(page) == ["• Mochi: not seen yet", "• Tom: just now (1 sighting)"]
