import asyncio
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.lookalikes.catalogues.folder import Folder
from tests.command import eventually, saved, whichcat
from tests.photos import chelsea, dog, mirrored, opened, person, side_by_side

CATS = ("Ada", "Bo", "Cy", "Di")


def listed(reply):
    return dict(re.findall(r"^(\d+)\. (\w+)", reply.text, re.MULTILINE))


def starter_button(reply):
    return next((label for label in reply.buttons if "starter" in label), None)


@pytest.fixture
async def shelter(app):
    for view, name in enumerate(CATS):
        saved(f"pets/{name}_1.jpg", chelsea(view))
    saved("pets/Ada_2.jpg", chelsea(4))
    saved("pets/Rex.jpg", dog())
    saved("pets/pets.csv", b"name,breed,shelter,link\nRex,Terrier,Town Shelter,example.org/rex")
    await app.catalogues.update(Folder(Path("pets")))


async def test_a_selfie_gets_three_pets_and_a_button_for_more(door, shelter):
    first = await door.one("/lookalike", [person()])
    more = await door.press(first, "Show more")
    assert (list(listed(first)), list(listed(more))) == (["1", "2", "3"], ["4", "5"])
    assert sorted((listed(first) | listed(more)).values()) == [*CATS, "Rex"]
    assert opened(first.picture).width == opened(more.picture).width
    assert not more.buttons


async def test_a_cats_reflection_gets_no_pet_of_its_own(door, shelter):
    reply = await door.one("/lookalike", [mirrored(chelsea())])
    assert reply.text.startswith("The closest look-alikes:")


async def test_one_kind_can_be_asked_for(door, shelter):
    dogs = await door.one("/lookalike dogs", [person()])
    assert listed(dogs) == {"1": "Rex"}
    assert "(dog, Terrier, Town Shelter)" in dogs.text
    assert "example.org/rex" in dogs.text
    assert "Rex" not in (await door.one("/lookalike cats", [dog()])).text


async def test_each_face_in_a_group_gets_its_own_pet(telegram, shelter):
    reply = await telegram.one("/lookalike", [side_by_side(person(), person())])
    assert len(set(listed(reply).values())) == 2
    more = await telegram.press(reply, "More for face 2")
    assert listed(reply)["2"] not in listed(more).values()


async def test_nothing_of_a_person_is_stored(telegram, shelter):
    def contents():
        with closing(sqlite3.connect("whichcat.sqlite3")) as database:
            return set(database.iterdump())

    await telegram.one("/lookalike", [person()])
    before = contents()
    await telegram.press(await telegram.one("/lookalike", [person()]), "Show more")
    added = contents() - before
    assert added
    assert all(len(row) < 300 and "X'" not in row for row in added)


async def test_a_running_bot_sees_catalogues_come_and_go(telegram, shelter):
    before = await telegram.one("/lookalike", [person()])
    await asyncio.to_thread(whichcat, "catalog", "remove", "pets")
    assert "expired" in (await telegram.press(before, "Show more")).text
    reply = await telegram.one("/lookalike", [person()])
    assert "no other pets" in reply.text
    assert not reply.buttons
    saved("new/Tom.jpg", chelsea())
    await asyncio.to_thread(whichcat, "catalog", "add", "new")
    assert listed(await telegram.one("/lookalike", [person()])) == {"1": "Tom"}


async def test_a_chat_s_cat_is_shown_to_that_chat_alone(telegram, app):
    await telegram.one("/register Chelsea", [chelsea(), chelsea(1)], chat=1)
    (found,) = (await app.lookalikes.of_main_face("telegram:1", person(), 5)).lookalikes
    assert await app.lookalikes.pets("telegram:1", [found.pet.picture_id]) == [found.pet]
    assert not await app.lookalikes.pets("telegram:2", [found.pet.picture_id])
    assert "no other dogs" in (await telegram.one("/lookalike dogs", [person()])).text


async def test_the_page_has_a_button_for_the_starter_set(page, app, fake_oxford):
    async def fetched(reply):
        started = await page.press(reply, starter_button(reply))
        await eventually(lambda: not app.catalogues.starter.is_running)
        return await page.press(started, "Are they ready?")

    fake_oxford.status = 503
    assert starter_button(await page.one("/lookalike", [person()]))
    offer, _ = await page.say("/lookalike")
    failed = await fetched(offer)
    assert "answered 503" in failed.text
    fake_oxford.status = None
    assert "The pets are ready" in (await fetched(failed)).text
    reply = await page.one("/lookalike", [person()])
    assert "CC BY-SA" in reply.text
    assert not starter_button(reply)
