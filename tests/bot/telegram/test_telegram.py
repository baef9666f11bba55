import logging

import pytest

from bot.chat.commands import COMMANDS
from bot.telegram.channel import TRIES
from tests.doors import GROUP
from tests.fakes.telegram import BOT, DOWNLOAD_LIMIT, TOKEN, RefusalError
from tests.fakes.telegram_spec import check_request
from tests.photos import chelsea, no_head, shared


async def answers(telegram, *messages):
    for message in messages:
        telegram.fake.push(message=message)
    return await telegram.replies()


def test_the_spec_check_can_fail():
    shared("specs")
    with pytest.raises(AssertionError):
        check_request("sendMessage", {"chat_id": 1, "text": "hello", "colour": "red"})


async def test_the_menu_lists_every_command(telegram):
    await telegram.replies()
    menu = dict(telegram.fake.calls)["setMyCommands"]["commands"]
    assert [entry["command"] for entry in menu] == list(COMMANDS)


async def test_an_album_with_its_caption_last_and_a_straggler(telegram):
    def part(view, caption=""):
        return telegram.fake.message(1, caption, chelsea(view), media_group_id="5")

    (reply,) = await answers(telegram, part(0), part(1, "/register Mrs Chelsea"))
    assert "Registered Mrs Chelsea with 2 photos." in reply.text
    (reply,) = await answers(telegram, part(2))
    assert "1 more photo of Mrs Chelsea" in reply.text


async def test_a_photo_sent_right_after_an_album_waits_for_it(telegram):
    telegram.fake.push_album(1, "/register Chelsea", [chelsea(), chelsea(1)])
    registered, named = await telegram.say(photos=[chelsea(2)])
    assert "Registered" in registered.text
    assert "That is Chelsea" in named.text


async def test_a_file_is_judged_by_its_content_and_size(telegram):
    def document(content):
        return telegram.fake.message(
            1, document=telegram.fake.file(content, mime_type="text/plain")
        )

    photo, huge = await answers(telegram, document(chelsea()), document(bytes(DOWNLOAD_LIMIT + 1)))
    assert photo.picture
    assert "20 MB" in huge.text


async def test_a_group_is_not_bothered(telegram):
    message = telegram.fake.message
    telegram.fake.push(edited_message=message(GROUP, "/help"))
    overheard = [
        message(GROUP, "good morning"),
        message(GROUP, photo=no_head()),
        message(GROUP, "/help@another_bot"),
        message(GROUP, "/roll"),
    ]
    assert await answers(telegram, *overheard) == []


async def test_a_group_is_asked_to_reply_and_only_the_asker_counts(telegram):
    message = telegram.fake.message
    (prompt,) = await answers(telegram, message(GROUP, f"/register@{BOT['username']} Tom", user=1))
    assert prompt.raw["reply_markup"] == {"force_reply": True, "selective": True}
    other, own = await answers(
        telegram, message(GROUP, photo=chelsea(1), user=2), message(GROUP, photo=chelsea(), user=1)
    )
    assert f"/register@{BOT['username']}" in other.text
    assert "Registered Tom" in own.text


async def test_a_command_can_reply_to_a_photo_in_a_forum_topic(telegram):
    topic = {"message_thread_id": 8, "is_topic_message": True}
    photo = telegram.fake.message(GROUP, photo=chelsea(), **topic)
    command = telegram.fake.message(GROUP, "/register Tom", reply_to_message=photo, **topic)
    (reply,) = await answers(telegram, command)
    assert "Registered Tom" in reply.text
    assert reply.raw["message_thread_id"] == 8


async def test_a_name_mentions_no_one(telegram):
    assert "@someone" not in (await telegram.one("/register @someone", [chelsea()])).raw["text"]


async def test_a_button_works_only_in_its_own_chat(telegram):
    reply = await telegram.one(photos=[chelsea()])
    assert "expired" in (await telegram.press(reply, "Find look-alikes", chat=2)).text
    for forged in ("x", "9" * 64):
        reply.buttons["forged"] = forged
        assert "expired" in (await telegram.press(reply, "forged")).text


async def test_a_flood_limit_is_waited_out(telegram):
    telegram.fake.refusals["sendPhoto"] = [RefusalError(429, "Too Many Requests: retry after 1")]
    assert (await telegram.one(photos=[chelsea()])).picture


async def test_a_failed_download_shows_no_token_even_in_debug_logs(telegram, caplog):
    caplog.set_level(logging.DEBUG)
    telegram.fake.refusals["download"] = [RefusalError(502, "Bad Gateway")] * TRIES
    reply = await telegram.one(photos=[chelsea()])
    assert reply.text == "I couldn't download that photo. Please send it again."
    assert "download failed" in caplog.text
    assert TOKEN.partition(":")[2] not in caplog.text
