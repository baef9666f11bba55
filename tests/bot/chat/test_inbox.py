import asyncio

import pytest
from hypothesis import given, strategies

from bot.chat import cats as cats_page
from bot.chat.allowance import PhotoAllowance
from bot.chat.messages import Attachment, Message, split_text, utf16_length
from bot.chat.wording import APOLOGY, TOO_BUSY
from core.errors import TooManyPhotosError
from tests.photos import cat_photos, chelsea


def with_photos(number, sender="a"):
    photos = (Attachment(reference="x"),) * number
    return Message(id=1, gallery="g", place="p", sender=sender, photos=photos)


def test_each_person_may_send_120_photos_a_minute():
    allowance = PhotoAllowance()
    allowance.spend(with_photos(120), now=0)
    with pytest.raises(TooManyPhotosError):
        allowance.spend(with_photos(1), now=59)
    allowance.spend(with_photos(1, sender="b"), now=59)
    allowance.spend(with_photos(120), now=60)


@given(strategies.lists(strategies.text("a🐈", min_size=1, max_size=10), min_size=1))
def test_long_text_is_split_between_lines_and_loses_nothing(lines):
    parts = split_text("\n".join(lines), 25, utf16_length)
    assert "\n".join(parts).split("\n") == lines
    assert max(map(utf16_length, parts)) <= 25


async def test_a_failed_commit_gets_an_apology_without_details(page, app):
    async with app.database.writing() as connection:
        await connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE UPDATE ON heads BEGIN SELECT RAISE(FAIL, 'no room'); END"
        )
    assert (await page.one("/register Chelsea", [chelsea()])).text == APOLOGY
    assert "No cats are registered" in (await page.one("/cats")).text


async def test_a_long_list_of_cats_is_paged(page, monkeypatch):
    monkeypatch.setattr(cats_page, "CATS_A_PAGE", 1)
    for name in ("Mochi", "Luna"):
        await page.one(f"/register {name}", cat_photos(name)[:1])
    first = await page.one("/cats")
    second = await page.press(first, "Next page")
    assert ("Luna" in first.text, "Mochi" in first.text) == (True, False)
    assert "Mochi" in second.text
    assert list(second.buttons) == ["Mochi", "Previous page"]


async def test_a_message_that_has_waited_too_long_is_turned_away(inbox):
    said, may_finish = [], asyncio.Event()

    class SlowChannel:
        async def send(self, reply):
            said.append(reply.text)
            if reply.text != TOO_BUSY:
                await may_finish.wait()

    first = asyncio.create_task(inbox.deliver(with_photos(0), SlowChannel()))
    await asyncio.sleep(0)
    await inbox.deliver(with_photos(0), SlowChannel(), patience=0)
    may_finish.set()
    await first
    await inbox.deliver(with_photos(0), SlowChannel(), patience=0)
    assert (len(said), said.count(TOO_BUSY)) == (3, 1)
