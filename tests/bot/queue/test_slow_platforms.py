"""A message that waits for its platform holds up no other chat, and keeps no file in memory."""

import asyncio
import gc
import sys

import pytest
from aiohttp import web

from bot.chat.handlers import transfer
from bot.chat.messages import Attachment, Message
from bot.chat.platforms import PAGE
from bot.queue import channel
from core import limits
from core.budget import SLOTS
from tests.command import PATIENCE, eventually
from tests.doors import GROUP, stall
from tests.fakes.telegram import FakeTelegram, RefusalError
from tests.photos import chelsea, person, zipped

AN_HOUR = RefusalError(429, "Too Many Requests", {"retry_after": 3600})
CHATS = 2 * SLOTS
PADDING = bytes(9_000_000)


def chats_answered(fake):
    return [sent["chat_id"] for sent in fake.sent]


async def resume(telegram):
    """Spares the test the hour."""
    await telegram.cut_off()
    telegram.start()
    return await telegram.replies()


async def test_a_stalled_reply_to_a_large_file_holds_up_no_other_large_file(telegram):
    fake, file = telegram.fake, chelsea() + PADDING
    fake.refusals["sendPhoto"] = [AN_HOUR]
    for chat in (1, 2):
        fake.push(message=fake.message(chat, document=fake.file(file, file_size=len(file))))
        await eventually(lambda: not fake.refusals["sendPhoto"])
    await eventually(lambda: fake.sent)
    assert chats_answered(fake) == [2]
    assert len(await resume(telegram)) == 2


@pytest.mark.parametrize("is_forum", [False, True])
async def test_downloads_that_are_told_to_wait_hold_up_no_other_chat(telegram, is_forum):
    fake = telegram.fake
    fake.refusals["getFile"] = [AN_HOUR] * CHATS
    for number in range(1, CHATS + 1):
        topic = {"message_thread_id": number, "is_topic_message": True} if is_forum else {}
        fake.push_album(GROUP if is_forum else number, "/who", [chelsea()], **topic)
    await eventually(lambda: not fake.refusals["getFile"])
    fake.push_album(100, "/help", [])
    fake.push_album(101, "", [chelsea()])
    await eventually(lambda: len(fake.sent) == 2)
    assert sorted(chats_answered(fake)) == [100, 101]
    assert len(await resume(telegram)) == 2 + CHATS


async def test_look_ups_that_are_told_to_wait_hold_up_no_other_chat(telegram):
    fake = telegram.fake
    fake.refusals["getChatMember"] = [AN_HOUR] * CHATS
    for number in range(CHATS):
        fake.push_album(GROUP - number, "/register Tom", [chelsea()], user=1)
    await eventually(lambda: not fake.refusals["getChatMember"])
    fake.push_album(100, "", [chelsea()])
    await eventually(lambda: fake.sent)
    assert chats_answered(fake) == [100]
    assert len(await resume(telegram)) == 1 + CHATS


async def test_downloads_that_hang_hold_up_no_text(telegram, monkeypatch):
    monkeypatch.setattr(channel, "DOWNLOAD_SECONDS", 2 * PATIENCE)
    fake = telegram.fake
    _, may_end = stall(fake, chelsea())
    for chat in range(1, SLOTS + 2):
        fake.push_album(chat, "", [chelsea()])
    await eventually(lambda: sum(method == "getFile" for method, _ in fake.calls) == SLOTS)
    fake.push_album(100, "/help", [])
    await eventually(lambda: fake.sent)
    assert chats_answered(fake) == [100]
    may_end.set()


@pytest.fixture
def _trickling(monkeypatch):
    async def trickle(_fake, request):
        await (response := web.StreamResponse()).prepare(request)
        while request.transport and not request.transport.is_closing():
            await response.write(b".")
            await asyncio.sleep(0.01)
        return response

    monkeypatch.setattr(FakeTelegram, "_download", trickle)
    monkeypatch.setattr(channel, "DOWNLOAD_SECONDS", 0.3)


@pytest.mark.usefixtures("_trickling")
async def test_a_download_that_trickles_is_given_up_and_named(telegram):
    assert "couldn't download" in (await telegram.one(photos=[chelsea()])).text


class Watching:
    """Counts the references to its file, beyond its own, as each reply begins."""

    platform = PAGE

    def __init__(self, content):
        self._file = content + bytes(1)
        self._own_references = sys.getrefcount(self._file)
        self.references = []

    async def download(self, _attachment):
        return self._file

    async def send(self, _reply):
        # A thread lets go of its arguments just after it has given its result.
        for _ in range(100):
            if not (others := sys.getrefcount(self._file) - self._own_references):
                break
            await asyncio.sleep(0.01)
        self.references.append(others)


def large(command, place="p", files=1):
    photos = (Attachment(reference="x", size=limits.LARGE_FILE_BYTES),) * files
    return Message(id=1, gallery=place, place=place, sender="a", command=command, photos=photos)


@pytest.mark.parametrize("command", ["who", "register", "same", "lookalike", "import"])
@pytest.mark.parametrize(
    "content",
    [chelsea, person, lambda: b"no photo", lambda: zipped({"Tom/a.jpg": chelsea()})],
    ids=["cat", "person", "junk", "zip"],
)
async def test_no_file_is_in_memory_during_a_reply(inbox, vision, monkeypatch, command, content):
    monkeypatch.setattr(vision, "look", vision.look.__wrapped__)
    watching, message = Watching(content()), large(command, files=1 + (command == "same"))
    name = "Tom" if command == "register" else ""
    gc.disable()
    try:
        await inbox.deliver(message.with_command(command, name), watching)
    finally:
        gc.enable()
    assert set(watching.references) == {0}


async def test_an_import_goes_on_while_its_first_reply_stalls(inbox, app, monkeypatch):
    monkeypatch.setattr(transfer, "FILES_WORTH_A_WARNING", 0)
    said, may_end = [], asyncio.Event()

    class Stalling(Watching):
        async def send(self, reply):
            said.append(reply.text)
            await may_end.wait()

    file = zipped({"Tom/a.jpg": chelsea()})
    importing = asyncio.create_task(inbox.deliver(large("import"), Stalling(file)))
    await eventually(lambda: said)
    await asyncio.wait_for(inbox.deliver(large("who", "other"), Watching(chelsea())), PATIENCE)
    assert (len(said), len(await app.galleries.cats("p"))) == (1, 1)
    may_end.set()
    await importing
    assert "Imported 1 photo" in said[1]
