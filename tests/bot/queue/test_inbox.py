import asyncio
import threading
from collections import Counter
from unittest.mock import Mock

import pytest
from PIL import Image

from bot.chat.conversation import PhotoAllowance
from bot.chat.messages import Attachment, Event, Message
from bot.chat.wording.errors import APOLOGY, TOO_BUSY, WITHDRAWN
from bot.queue import answering
from bot.queue.inbox import admit
from core import budget, limits
from core.errors import TooManyPhotosError
from core.images.photos import decode
from core.permissions import HOST
from tests.command import PATIENCE, eventually
from tests.database import rows_in
from tests.doors import counted, stall
from tests.photos import chelsea, encoded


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


async def test_a_failed_commit_gets_an_apology_without_details(page, app):
    async with app.database.writing() as connection:
        await connection.exec_driver_sql(
            "CREATE TRIGGER full BEFORE UPDATE ON heads BEGIN SELECT RAISE(FAIL, 'no room'); END"
        )
    assert (await page.one("/register Chelsea", [chelsea()])).text == APOLOGY
    assert "No cats are registered" in (await page.one("/cats")).text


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


def test_a_rush_leaves_room_for_quiet_chats_and_for_news_of_a_removal():
    def admitted(gallery):
        message = with_photos(0).model_copy(update={"gallery": gallery})
        return sum(admit(waiting, message) for _ in range(300))

    waiting = Counter()
    shares = [admitted(str(chat)) for chat in range(500)]
    assert shares == [200] * 5 + [10] * 400 + [0] * 95
    assert admit(waiting, Message.of_event(Event.LEFT, "0", "0", is_group=True))


async def test_a_full_queue_says_busy_and_other_chats_go_on(telegram, inbox, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_OF_CHAT", 3)
    fake = telegram.fake
    has_begun, may_end = stall(fake, chelsea())
    ids = [fake.push_album(1, "", [chelsea()])[0] for _ in range(6)]
    await eventually(has_begun.is_set)
    fake.push_album(2, "", [chelsea(1)])
    await eventually(lambda: any(sent["chat_id"] == 2 for sent in fake.sent))
    may_end.set()
    replies = [reply for reply in await telegram.replies() if reply.raw["chat_id"] == 1]
    assert [
        (reply.raw["reply_parameters"]["message_id"], reply.text == TOO_BUSY) for reply in replies
    ] == [
        (ids[-1], True),
        *((message, False) for message in ids[:3]),
    ]
    assert counted(inbox, "busy") == 3


async def test_a_full_queue_says_busy_on_discord(connected, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_OF_CHAT", 1)
    _, may_end = stall(connected, chelsea())
    for _ in range(2):
        await connected.direct_message("", [chelsea()])
    assert (await eventually(lambda: connected.sent))[0]["content"] == TOO_BUSY
    may_end.set()
    await eventually(lambda: len(connected.sent) == 2)


async def test_only_a_few_photos_are_downloaded_at_once(telegram, connected, app, monkeypatch):
    monkeypatch.setattr(budget, "SLOTS", 2)
    _, may_end = stall(telegram.fake, chelsea())
    for chat in range(1, 6):
        telegram.fake.push_album(chat, "", [chelsea()])

    def downloads():
        return sum(method == "getFile" for method, _ in telegram.fake.calls)

    await eventually(lambda: downloads() >= 2)
    await connected.direct_message("", [chelsea(1)])
    await eventually(lambda: connected.sent)
    assert downloads() == 2
    may_end.set()
    assert len(await telegram.replies()) == 5


async def test_large_files_take_turns_and_hold_up_no_small_one(connected, monkeypatch):
    large, small = chelsea() + bytes(100_000), chelsea(1)
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", len(large))
    begun, may_end = [], asyncio.Event()

    async def download(file):
        if file == large:
            begun.append(file)
            await may_end.wait()

    connected.before_download = download
    for person, file in enumerate([large, large, small], 1):
        await connected.direct_message("", [file], person=person)
    await eventually(lambda: connected.sent)
    at_once = len(begun)
    may_end.set()
    await eventually(lambda: len(connected.sent) == 3)
    assert at_once == 1


async def test_a_large_download_waits_until_a_large_photo_is_decoded(app, connected, monkeypatch):
    large = chelsea() + bytes(100_000)
    monkeypatch.setattr(limits, "LARGE_FILE_BYTES", len(large))
    is_decoded, may_end = threading.Event(), threading.Event()

    def hold():
        decode(encoded(Image.new("P", (6000, 4000)), "GIF"))
        is_decoded.set()
        may_end.wait(PATIENCE)

    async def download(file):
        begun.append(len(file))

    begun, connected.before_download = [], download
    decoding = asyncio.create_task(app.worker.run(hold))
    await eventually(is_decoded.is_set)
    for person, file in enumerate([large, chelsea()], 1):
        await connected.direct_message("", [file], person=person)
    await eventually(lambda: connected.sent)
    meanwhile = list(begun)
    may_end.set()
    await decoding
    await eventually(lambda: len(connected.sent) == 2)
    assert meanwhile == [len(chelsea())]


async def test_a_message_is_stored_and_begun_in_one_commit_and_deleted_in_another(
    page, app, monkeypatch
):
    monkeypatch.setattr(app.database, "writing", Mock(wraps=app.database.writing))
    await page.one("/help")
    assert app.database.writing.call_count == 2


async def test_a_message_that_cannot_be_read_keeps_no_other_out(telegram, monkeypatch):
    understand = answering.understand

    async def fail_on_cats(connection, message, arrived_at):
        if message.command == "cats":
            await connection.exec_driver_sql("SELECT * FROM nowhere")
        return await understand(connection, message, arrived_at)

    monkeypatch.setattr(answering, "understand", fail_on_cats)
    for text in ("/cats", "/help"):
        telegram.fake.push_album(1, text, [])
    assert [reply.text == APOLOGY for reply in await telegram.replies()] == [True, False]


async def test_a_message_that_is_erased_while_it_waits_hears_so(connected, app):
    has_begun, may_end = stall(connected, chelsea())
    await connected.direct_message("", [chelsea()])
    await eventually(has_begun.is_set)
    await connected.direct_message("/cats")
    while await rows_in(app, "inbox") < 2:
        await asyncio.sleep(0.01)
    await app.galleries.erase_gallery("discord:user:7", HOST)
    may_end.set()
    await eventually(lambda: len(connected.sent) == 2)
    assert [sent["content"] for sent in connected.sent] == [WITHDRAWN] * 2
