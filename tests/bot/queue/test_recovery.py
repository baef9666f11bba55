"""A Telegram message whose answer is cut off, or whose database fails."""

import asyncio
import json
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from discord.utils import time_snowflake

from bot.chat.messages import Message
from bot.chat.wording.errors import ALREADY_ERASED, DELAYED, WITHDRAWN
from bot.discord.incoming import Route
from core.entities import Kind
from core.errors import DatabaseUnavailableError, DiskFullError
from core.permissions import HOST
from core.storage.inbox import add, release_after_crash, waiting_by_process
from tests.command import eventually, whichcat
from tests.database import all_answered, filled_tables, on_both_databases, on_postgres, rows_in
from tests.doors import GROUP, counted, stall
from tests.fakes.telegram import RefusalError
from tests.photos import chelsea, sources, zipped

SENDS = "sendMessage", "sendPhoto"


async def cut_off_before_the_reply(telegram, text="", photos=(), button=None):
    """Gives the reply that comes after the restart."""
    fake = telegram.fake
    fake.calls.clear()
    fake.refusals = {method: [RefusalError(429, "Too Many Requests")] * 99 for method in SENDS}
    fake.push_press(1, button) if button else fake.push_album(1, text, photos)
    await eventually(lambda: any(method in SENDS for method, _ in fake.calls))
    await telegram.cut_off()
    fake.refusals.clear()
    telegram.start()
    (reply,) = await telegram.replies()
    return reply


@on_both_databases
async def test_each_change_is_made_once_and_the_late_reply_says_so(telegram, app):
    async def once(deed, *message, **press):
        before = await rows_in(app, "changes")
        reply = await cut_off_before_the_reply(telegram, *message, **press)
        assert reply.text.startswith(f"I was interrupted, but that is done: {deed}.")
        assert await rows_in(app, "changes") == before + 1

    await once("adding photos of Tom", "/register Tom", [chelsea(), chelsea(1)])
    await once("renaming Tom to Kit", "/rename Tom -> Kit")
    await telegram.one("/rename Kit")
    await once("renaming Kit to Bo", "Bo")
    await once("archiving Bo", "/archive Bo")
    await once("restoring Bo", "/restore Bo")
    await once("forgetting Bo", "/forget Bo")
    await once("undoing forgetting Bo", "/undo")
    doubt = await telegram.one("/register Pip", [chelsea(1)])
    await once("moving a photo from Bo to Pip", button=doubt.buttons["1 is Pip"])
    await once("merging Pip into Bo", "/merge Pip -> Bo")
    named = await telegram.one(photos=[chelsea()])
    await once("saying that a photo was not Bo", button=named.buttons["Wrong cat"])
    photo = await telegram.press(await telegram.one("/cat Bo"), "Photo 1")
    await once("removing a photo of Bo", button=photo.buttons["Remove it"])
    settings = await telegram.one("/settings")
    await once("a change of settings", button=settings.buttons["Answer only when asked"])
    assert await telegram.cats() == {"Bo": 1}

    await telegram.press(await telegram.one("/privacy"), "Delete everything")
    assert (await cut_off_before_the_reply(telegram, "delete everything")).text == ALREADY_ERASED
    assert await filled_tables(app) == []


async def test_an_import_goes_on_and_stays_one_change(telegram, app):
    first, second = zipped({"Tom/a.jpg": chelsea()}), zipped({"Tom/b.jpg": chelsea(1)})
    has_begun, _ = stall(telegram.fake, second)
    telegram.fake.push_album(1, "/import", [first, second])
    await eventually(has_begun.is_set)
    await telegram.cut_off()
    telegram.fake.before_download = None
    telegram.start()
    assert "Imported 1 photo" in (await telegram.replies())[-1].text
    assert await telegram.cats() == {"Tom": 2}
    assert [change.kind for change in await app.history.standing("telegram:1")] == [Kind.IMPORT]


async def test_an_update_that_comes_again_after_its_answer_is_ignored(telegram):
    await telegram.one("/register Tom", [chelsea()])
    update = telegram.fake.push(message=telegram.fake.message(1, "/forget Tom"))
    await telegram.replies()
    await telegram.one("/undo")
    await telegram.cut_off()
    telegram.fake.updates = [update]
    telegram.start()
    assert await telegram.cats() == {"Tom": 1}


async def test_a_failure_after_the_commit_does_not_ask_for_a_second_try(page, app):
    await page.one("/register Tom", [chelsea()])
    async with app.database.writing() as connection:
        await connection.exec_driver_sql(
            "CREATE TRIGGER no BEFORE INSERT ON buttons BEGIN SELECT RAISE(FAIL, 'no'); END"
        )
    assert "that is done: renaming Tom to Kit" in (await page.one("/rename Tom -> Kit")).text


@on_both_databases
@pytest.mark.parametrize("what", ["everything", "my photos"])
async def test_what_is_under_way_elsewhere_stores_nothing_after_a_deletion(
    telegram, app, inbox, what
):
    fake, ann = telegram.fake, telegram.in_group(1, admin=True)
    prompt = await ann.press(await ann.one("/privacy"), f"Delete {what}")
    has_begun, may_end = stall(fake, chelsea())
    topic = {"user": 1, "message_thread_id": 8, "is_topic_message": True}
    fake.push_album(GROUP, "", [chelsea()], **topic)
    fake.push_album(GROUP, "/register Tom", [chelsea(1), chelsea(2)], **topic)
    await eventually(has_begun.is_set)
    assert "deleted" in (await ann.answer(prompt, f"delete {what}")).text
    may_end.set()
    await eventually(lambda: counted(inbox, "withdrawn"))
    assert (await rows_in(app, "pictures"), await ann.replies()) == (0, [])


async def test_a_live_message_hears_that_it_was_deleted(connected, app):
    has_begun, may_end = stall(connected, chelsea())
    await connected.direct_message("", [chelsea()])
    await eventually(has_begun.is_set)
    await app.galleries.erase_gallery("discord:user:7", HOST)
    may_end.set()
    assert (await eventually(lambda: connected.sent))[0]["content"] == WITHDRAWN
    assert await filled_tables(app) == []


@on_both_databases
async def test_a_process_that_was_taken_for_dead_answers_once(telegram, connected, app):
    stalls = [stall(fake, chelsea()) for fake in (telegram.fake, connected)]
    telegram.fake.push_album(1, "/register Tom", [chelsea()])
    await connected.direct_message("/register Tom", [chelsea()])
    for has_begun, _ in stalls:
        await eventually(has_begun.is_set)
    async with app.database.writing() as connection:
        (process,) = await waiting_by_process(connection)
        await release_after_crash(connection, process)
    for _, may_end in stalls:
        may_end.set()
    (reply,) = await telegram.replies()
    (sent,) = connected.sent
    assert ("Registered Tom" in reply.text, "Registered Tom" in sent["content"]) == (True, True)


async def test_a_command_that_discord_would_not_let_be_answered_is_not_carried_out(app, connecting):
    await app.registry.register("discord:5", "Tom", sources(chelsea()))
    owner = dict.fromkeys(("gallery", "place", "sender"), "discord:5")
    route = Route(token="token", is_from_admin=True).model_dump_json()
    sent_at = time_snowflake(datetime.now(UTC) - timedelta(minutes=15))
    message = Message(id=sent_at, command="forget", argument="Tom", route=route, **owner)
    async with app.database.writing() as connection:
        await add(connection, "discord:900:0", [message.model_dump()])
    async with connecting():
        await all_answered(app)
    assert await app.galleries.cats("discord:5")


async def test_what_is_sent_after_a_deletion_is_answered(telegram):
    await telegram.press(await telegram.one("/privacy"), "Delete everything")
    telegram.fake.push_album(1, "delete everything", [])
    deleted, registered = await telegram.say("/register Tom", [chelsea()])
    assert ("is deleted" in deleted.text, "Registered Tom" in registered.text) == (True, True)


@on_postgres
async def test_messages_wait_out_a_crash_of_the_database(telegram, postgres, caplog):
    fake = telegram.fake
    has_begun, may_end = stall(fake, chelsea())
    fake.push_album(1, "/register Tom", [chelsea()])
    await eventually(has_begun.is_set)
    with postgres.stopped("immediate"):
        fake.push_album(2, "/register Kit", [chelsea(1)])
        may_end.set()
        await eventually(lambda: len(fake.sent) == 2)
        assert len(fake.updates) == 1, "an update was confirmed that is stored nowhere"
    texts = [reply.text for reply in await telegram.replies()]
    assert texts[:2] == [DELAYED[DatabaseUnavailableError]] * 2
    assert sorted(text[:14] for text in texts[2:]) == ["Registered Kit", "Registered Tom"]
    assert "w/rd" not in caplog.text


async def test_an_update_that_finds_the_disk_full_stays_with_telegram(telegram, fill_disk):
    await telegram.one("/register Tom", [chelsea()])
    await fill_disk(True)
    # Long enough to need new pages.
    for _ in range(20):
        telegram.fake.push_album(1, "🐈" * 2000, [])
    (notice,) = await eventually(lambda: telegram.fake.sent)
    assert (notice["text"], len(telegram.fake.updates)) == (DELAYED[DiskFullError], 20)
    await fill_disk(False)
    assert len(await telegram.replies()) == 1 + 20


async def test_a_backup_holds_no_waiting_message(telegram, app):
    await telegram.one("/register Tom", [chelsea()])
    has_begun, may_end = stall(telegram.fake, chelsea(1))
    telegram.fake.push_album(1, "/register Zebedee", [chelsea(1)])
    await eventually(has_begun.is_set)
    assert (await asyncio.to_thread(whichcat, "export", "--all", "all.zip")).status == 0
    may_end.set()
    assert b"Zebedee" not in Path("all.zip").read_bytes()


@pytest.fixture
def _half_an_album_of_the_first_release(fake_telegram):
    shutil.copy(Path(__file__).parents[2] / "released/0.1.0/whichcat.sqlite3", ".")
    photo = {"reference": fake_telegram.file(chelsea())["file_id"], "size": 0}
    owner = dict.fromkeys(("gallery", "sender"), "telegram:1")
    part = owner | {"id": 5, "place": "telegram:1:", "album": "a", "photos": [photo]}
    with closing(sqlite3.connect("whichcat.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO album_parts VALUES ('a', 5, 'telegram:1', 'telegram:1', ?, ?)",
            [json.dumps(part | {"command": "register", "argument": "Tom"}), time.time()],
        )


@pytest.mark.usefixtures("_half_an_album_of_the_first_release")
async def test_an_upgrade_drops_the_album_that_names_no_bot(telegram):
    assert await telegram.replies() == []
