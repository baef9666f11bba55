"""One set of conversations, held through every front door with the real weights."""

import pytest

from tests.photos import cat_photos, chelsea, dog, no_head, opened, person, side_by_side


async def test_a_registered_cat_is_named_from_another_photo(door):
    await door.register("Mochi", "Luna", photos=3)
    for name in ("Mochi", "Luna"):
        reply = await door.one(photos=[cat_photos(name)[3]])
        assert reply.text == f"That is {name}."
        assert opened(reply.picture).format == "JPEG"


async def test_one_photo_is_enough_and_the_bot_asks_for_more(door):
    assert "More photos help" in (await door.one("/register Chelsea", [chelsea()])).text
    reply = await door.one(photos=[chelsea(2)])
    assert "That is Chelsea." in reply.text
    assert "More photos help" in reply.text


async def test_a_stranger_is_unknown_and_gets_lookalikes(door):
    await door.register("Mochi", photos=3)
    reply = await door.one(photos=[chelsea()])
    assert "I don't know this cat" in reply.text
    assert "Mochi" not in reply.text
    assert "1. Mochi" in (await door.press(reply, "Find look-alikes")).text


async def test_each_cat_in_a_photo_is_answered_in_one_message(door):
    await door.register("Mochi", "Luna", photos=3)
    photo = side_by_side(cat_photos("Mochi")[3], chelsea(), cat_photos("Luna")[3])
    lines = (await door.one(photos=[photo])).text.splitlines()[:3]
    assert [line[:3] for line in lines] == ["1. ", "2. ", "3. "]
    assert {line[3:] for line in lines} == {
        "That is Mochi.",
        "That is Luna.",
        "I don't know this cat.",
    }


async def test_a_second_chat_learns_nothing_of_the_first(platform):
    await platform.one("/register Chelsea", [chelsea()], chat=1)
    for text, photos in (("", [chelsea(1)]), ("/cats", []), ("/lookalike", [person()])):
        assert "Chelsea" not in (await platform.one(text, photos, chat=2)).text
        assert "Chelsea" in (await platform.one(text, photos, chat=1)).text


@pytest.mark.parametrize(
    ("text", "photo", "words"),
    [
        ("/register Tom", no_head, "can't find a face"),
        ("/register Tom", person, "a person, not a cat"),
        ("/register Tom", dog, "a dog, not a cat"),
        ("/register Tom", lambda: b"%PDF-1.7 a vet's bill", "not a photo"),
        ("/register Tom", lambda: chelsea()[:4000], "damaged"),
        ("/register", chelsea, "needs a name"),
        (f"/register {'x' * 65}", chelsea, "64 characters"),
        ("", no_head, "can't find a face"),
        ("", person, "never identify people"),
        ("", chelsea, "No cats are registered here yet"),
        ("/lookalike", person, "whichcat catalog add FOLDER"),
    ],
)
async def test_bad_input_is_explained_and_stores_nothing(door, text, photo, words):
    assert words in (await door.one(text, [photo()])).text
    assert "No cats are registered" in (await door.one("/cats")).text


async def test_with_several_cats_registering_asks_which(door):
    question = await door.one("/register Tom", [side_by_side(chelsea(), chelsea(1))])
    assert "several cats" in question.text
    assert "No cats are registered" in (await door.one("/cats")).text
    assert "Registered Tom with 1 photo." in (await door.press(question, "2 is Tom")).text
    assert "already have" in (await door.press(question, "2 is Tom")).text


async def test_an_album_keeps_its_good_photos_and_names_the_bad(door):
    reply = await door.one("/register Chelsea", [chelsea(), no_head(), chelsea(2)])
    assert "Registered Chelsea with 2 photos." in reply.text
    assert "Photo 2: I can't find a face" in reply.text


async def test_photos_may_follow_their_command_once(door):
    assert "photos of Chelsea" in (await door.one("/register Chelsea")).text
    assert "Registered Chelsea" in (await door.one(photos=[chelsea()])).text
    assert "That is Chelsea" in (await door.one(photos=[chelsea(1)])).text


async def test_a_photo_under_a_second_name_moves_only_when_asked(door):
    await door.one("/register Chelsae", [chelsea()])
    question = await door.one("/register Chelsea", [chelsea()])
    assert "already registered as Chelsae" in question.text
    assert "Chelsea" not in (await door.one("/cats")).text
    await door.press(question, "1 is Chelsea")
    assert (await door.one("/cats")).text.splitlines()[1:] == ["1. Chelsea: 1 photo"]


async def test_a_cat_is_not_its_own_lookalike(door):
    await door.register("Mochi", "Luna", photos=3)
    reply = await door.one("/lookalike", [cat_photos("Mochi")[3]])
    assert "Luna" in reply.text
    assert "Mochi" not in reply.text
    assert reply.picture


@pytest.mark.parametrize(
    "name", ["<b>Tom & Jerry", "*_Mr. [Big]_", "@everyone", "../x", "Zoë 猫 🐈"]
)
async def test_a_name_stays_text(door, name):
    assert f"Registered {name} with" in (await door.one(f"/register {name}", [chelsea()])).text
    assert f"1. {name}: 1 photo" in (await door.one("/cats")).text
    assert f"That is {name}." in (await door.one(photos=[chelsea(1)])).text
    assert f"• {name}: just now" in (await door.one("/seen")).text
    export = await door.one("/export")
    assert f"forgotten {name}." in (await door.one(f"/forget {name}")).text
    await door.one("/import", [export.file])
    assert (await door.one(f"/cat {name}")).text.startswith(f"{name}: 1 photo.")


@pytest.mark.parametrize(
    ("text", "words"),
    [("/start", "/register"), ("/help", "/lookalike"), ("/dance", "/help"), ("hello", "/help")],
)
async def test_text_gets_a_next_step(door, text, words):
    assert words in (await door.one(text)).text


async def test_a_newcomer_names_a_cat_in_three_messages(door):
    assert "/register" in (await door.one("/start")).text
    assert "send me any photo" in (await door.one("/register Mochi", cat_photos("Mochi")[:3])).text
    assert (await door.one(photos=[cat_photos("Mochi")[3]])).text == "That is Mochi."


async def test_a_command_picked_from_the_menu_asks_for_the_name_and_then_the_photos(door):
    prompt = await door.answer(await door.one("/register"), "Mrs Chelsea")
    assert "photos of Mrs Chelsea" in prompt.text
    assert "Registered Mrs Chelsea" in (await door.answer(prompt, photos=[chelsea()])).text


async def test_an_album_gets_one_answer(door):
    await door.register("Mochi", photos=3)
    reply = await door.one(photos=[cat_photos("Mochi")[3], no_head(), chelsea()])
    opening, problem, *lines = reply.text.splitlines()
    assert opening == "I got 3 photos."
    assert problem.startswith("Photo 2: I can't find a face")
    assert lines[:2] == ["1. That is Mochi.", "2. I don't know this cat."]
    assert {"1: Wrong cat", "2: New cat"} <= reply.buttons.keys()
