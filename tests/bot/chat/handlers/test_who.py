"""Replies about several faces: a cat that shows twice, and advice that holds for many."""

import pytest
from PIL import ImageOps

from bot.chat.wording.results import REASONS
from core import limits
from core.recognition import vote
from core.recognition.flaws import Flaw
from core.recognition.vote import Caveat
from tests.command import saved, whichcat
from tests.photos import chelsea, encoded, mirrored, opened, side_by_side

NIGHT = REASONS[Flaw.COLOURLESS]


def grey(view):
    return encoded(ImageOps.grayscale(opened(chelsea(view))), quality=92)


@pytest.fixture
async def twice(door, force):
    """A photo that shows Tom twice, the reply, and the numbers of Tom and of Tom "again"."""
    await door.one("/register Tom", [chelsea()])
    await force("match", reflection=0)
    photo = side_by_side(chelsea(1), chelsea(3))
    reply = await door.one(photos=[photo])
    return photo, reply, *("12" if "1. That is Tom." in reply.text else "21")


async def test_a_cat_again_is_not_offered_its_name(twice):
    _, reply, _, again = twice
    assert f"{again}. That looks like Tom again" in reply.text
    assert f"{again}: A reflection needs no answer." in reply.text
    assert "Tell me below" not in reply.text
    buttons = [label for label in reply.buttons if label.startswith(again)]
    assert buttons == [f"{again}: Another cat", f"{again}: New cat"]


async def test_one_photo_is_one_sighting_even_if_two_of_its_cats_are_merged(door, twice):
    _, reply, _, again = twice
    await door.type_into(reply, f"{again}: New cat", "Tim")
    await door.one("/merge Tim, Tom")
    assert "Tom: just now (1 sighting)" in (await door.one("/seen")).text


async def test_a_face_that_a_person_has_named_comes_before_the_vote(door, twice):
    photo, reply, _, again = twice
    await door.press(await door.type_into(reply, f"{again}: New cat", "Tom"), "Yes, Tom")
    reply = await door.one(photos=[photo])
    assert f"{again}. That is Tom." in reply.text
    assert reply.text.count("That is Tom.") == 1
    assert not any("Yes" in label for label in reply.buttons)
    assert "Tom: just now (1 sighting)" in (await door.one("/seen")).text


async def test_no_cat_is_there_again_once_the_first_is_denied(door, twice):
    photo, reply, first, again = twice
    await door.press(reply, f"{first}: Wrong cat")
    reply = await door.one(photos=[photo])
    assert f"{again}. Probably Tom?" in reply.text
    assert f"{again}: Yes, Tom" in reply.buttons
    assert "reflection" not in reply.text


@pytest.mark.parametrize("faces_a_message", [2, 4])
async def test_night_advice_comes_once_after_the_answers(door, force, monkeypatch, faces_a_message):
    monkeypatch.setattr(limits, "HEADS_IN_PHOTO", faces_a_message)
    await door.one("/register Tom", [chelsea()])
    await force("unsure")
    replies = await door.say(photos=[grey(1), grey(2), chelsea(1), grey(3)])
    text = "\n".join(reply.text for reply in replies)
    assert text.count(NIGHT) == 1
    assert text.index("4. Probably Tom?") < text.index(f"1, 2, 4: {NIGHT}")


async def test_alike_cats_are_mentioned_once_and_no_photo_is_blamed(door, force, monkeypatch):
    await door.one("/register Tom", [chelsea()])
    await force("match")
    monkeypatch.setattr(vote, "with_caution", lambda distances, *_: distances + 99)
    text = (await door.one(photos=[chelsea(1), chelsea(2)])).text
    assert text.splitlines().count(REASONS[Caveat.ALIKE]) == text.count("alike") == 1
    assert "light" not in text


async def test_an_empty_gallery_does_not_blame_the_night(door):
    assert "night" not in (await door.one(photos=[grey(1)])).text


async def test_the_reflections_of_an_album_are_counted(door):
    reply = await door.one(photos=[mirrored(chelsea()), mirrored(chelsea(1))])
    assert "I left out 2 faces that look like reflections." in reply.text


def test_the_command_gives_each_face_a_line():
    photo = saved("two.jpg", side_by_side(chelsea(), chelsea()))
    lines = whichcat("who", photo).out.splitlines()
    assert lines[1:] == ["  1. I don't know this cat.", "  2. I don't know this cat."]
