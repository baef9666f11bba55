"""Keeping a gallery in order, and undoing that."""

import pytest

from bot.chat.handlers.finding import readings_of_pair
from core import limits
from core.entities import Cat
from tests.database import rows_in
from tests.photos import cat_photos, chelsea, opened


async def test_every_change_is_undone_in_turn(door):
    async def on_photo(name, *labels):
        reply = await door.press(await door.one(f"/cat {name}"), "Photo 1")
        for label in labels:
            reply = await door.press(reply, label)

    await door.register("Mochi", "Luna", photos=2)
    states = [await door.cats()]
    for change, expected in (
        (lambda: on_photo("mochi", "Move to another cat", "Luna"), {"Luna": 3, "Mochi": 1}),
        (lambda: on_photo("Luna", "Remove it"), {"Luna": 2, "Mochi": 1}),
        (lambda: door.one("/rename Mochi\nMr Big"), {"Luna": 2, "Mr Big": 1}),
        (lambda: door.one("/archive Luna"), {"Mr Big": 1}),
        (lambda: door.one("/restore Luna"), {"Luna": 2, "Mr Big": 1}),
        (lambda: door.one("/merge Mr Big Luna"), {"Luna": 3}),
        (lambda: door.one("/forget Luna"), {}),
    ):
        await change()
        states.append(await door.cats())
        assert states[-1] == expected
    for state in reversed(states[:-1]):
        assert "Undone" in (await door.one("/undo")).text
        assert await door.cats() == state


async def test_cats_is_a_sheet_that_leads_to_each_cat(door):
    await door.register("Mochi", "Luna")
    sheet = await door.one("/cats")
    assert opened(sheet.picture).width > 1.5 * opened(sheet.picture).height
    photo = await door.press(await door.press(sheet, "Luna"), "Photo 1")
    assert "only photo of Luna" in (await door.press(photo, "Remove it")).text
    assert "expired" in (await door.press(photo, "Remove it")).text
    assert await door.cats() == {"Mochi": 1}


async def test_an_archived_cat_is_out_of_everything_until_restored(door):
    await door.one("/register Chelsea", [chelsea()])
    assert "That is Chelsea" in (await door.one(photos=[chelsea(1)])).text
    await door.one("/archive chelsea")
    for text, photos in (("", [chelsea()]), ("/seen", []), ("/lookalike", cat_photos("Luna")[:1])):
        assert "Chelsea" not in (await door.one(text, photos)).text
    assert "is archived" in (await door.one("/register Chelsea", cat_photos("Luna")[:1])).text
    await door.press(await door.one("/restore"), "Restore Chelsea")
    assert "That is Chelsea" in (await door.one(photos=[chelsea(2)])).text
    assert "2 sightings" in (await door.one("/seen")).text


async def test_a_mistyped_name_changes_nothing_until_it_is_confirmed(door):
    await door.register("Mochi")
    guess = await door.one("/rename Mocih\nBean")
    assert "Did you mean Mochi?" in guess.text
    assert "Did you mean" not in (await door.one("/forget Rex")).text
    assert await door.cats() == {"Mochi": 1}
    await door.press(guess, "/rename Mochi, Bean")
    assert await door.cats() == {"Bean": 1}


async def test_a_mistyped_registration_can_be_merged(page, force):
    await page.register("Mochi")
    await force("unknown")
    await page.press(await page.one("/register Mochii", cat_photos("Mochi")[1:2]), "I meant Mochi")
    assert await page.cats() == {"Mochi": 2}


async def test_a_bare_rename_asks_for_both_names(door):
    await door.register("Mochi")
    await door.answer(await door.answer(await door.one("/rename"), "mochi"), "Mochi, the Great")
    assert await door.cats() == {"Mochi, the Great": 1}


async def test_refused_changes_lose_nothing(page, monkeypatch):
    await page.register("Mochi", "Luna")
    monkeypatch.setattr(limits, "PHOTOS_OF_CAT", 1)
    for text, words in (
        ("/rename Mochi, LUNA", "Another cat here is called Luna"),
        (f"/rename Mochi, {'x' * 65}", "64 characters"),
        ("/merge Mochi, mochi", "one cat already"),
        ("/merge Mochi, Luna", "the limit is 1"),
    ):
        assert words in (await page.one(text)).text
    assert await page.cats() == {"Luna": 1, "Mochi": 1}
    assert "now called MOCHI" in (await page.one("/rename Mochi to MOCHI")).text


async def test_an_old_change_is_undone_without_the_later_ones(page, pass_days):
    await page.register("Mochi")
    await page.one(photos=[cat_photos("Mochi")[0]])
    await pass_days(40)
    forgotten = await page.one("/forget Mochi")
    await pass_days(29)
    await page.one("/register Mochi", [chelsea()])
    assert "Another cat here is called Mochi" in (await page.press(forgotten, "Undo")).text
    await page.one("/rename Mochi, Chelsea")
    history = await page.one("/history")
    assert "3. 29 days ago: forgetting Mochi" in history.text
    await page.press(history, "Undo 3")
    assert "already undone" in (await page.press(forgotten, "Undo")).text
    assert await page.cats() == {"Chelsea": 1, "Mochi": 1}
    assert "Mochi: 69 days ago" in (await page.one("/seen")).text


async def test_a_mistaken_undo_can_be_redone(page):
    await page.register("Mochi")
    await page.press(await page.one("/undo"), "Redo")
    assert await page.cats() == {"Mochi": 1}


async def test_after_thirty_days_a_forgotten_cat_is_gone(page, app, pass_days):
    await page.register("Mochi")
    await page.one(photos=[cat_photos("Mochi")[0]])
    await page.one("/forget Mochi")
    await pass_days(31)
    assert "nothing for you to undo" in (await page.one("/undo")).text
    for table in ("cats", "pictures", "vectors", "sightings", "change_steps"):
        assert await rows_in(app, table) == 0


@pytest.mark.parametrize(
    ("typed", "readings"),
    [
        ("Tom Tim Junior", [("Tom", "Tim Junior")]),
        ("Mr Big, Boss", [("Mr Big", " Boss")]),
        ("Mr Big Boss", [("Mr", "Big Boss"), ("Mr Big", "Boss")]),
        ("Salt, Pepper, Spice", [("Salt, Pepper", " Spice")]),
        ("Tom to Tim", [("Tom", "Tim")]),
        ("Tom -> A, B", [("Tom ", " A, B")]),
        ("Tom", []),
    ],
)
def test_two_names_are_told_apart_by_the_cats_that_exist(typed, readings):
    cats = [Cat(1, name, 1, None, False) for name in ("Tom", "Mr", "Mr Big", "Salt, Pepper")]
    assert readings_of_pair(typed, cats, both_known=False) == readings
