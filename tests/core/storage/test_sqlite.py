import asyncio
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from core.storage import conversations
from core.storage.database import open_database
from core.storage.engines.sqlite import SqliteFile
from core.storage.galleries import ensure_gallery, find_gallery
from core.storage.tables import buttons
from tests.database import on_both_databases

FULL = 2
IDS = select(buttons.c.id).order_by(buttons.c.id)


@pytest.fixture
async def database(tmp_path):
    async with open_database(SqliteFile(tmp_path / "cats.sqlite3")) as opened:
        yield opened


async def add_buttons(database, actions):
    async with database.writing() as connection:
        return await conversations.add_buttons(connection, "home", actions)


async def test_a_stream_that_is_closed_early_leaves_the_log_free(database):
    await add_buttons(database, [{}] * 160)
    async with database.reading() as connection, connection.stream(IDS) as rows:
        await rows.fetchone()
    async with database.erasing() as connection:
        await ensure_gallery(connection, "other")
    assert not database.backend.path.with_name("cats.sqlite3-wal").stat().st_size


async def test_a_transaction_without_statements_leaves_none_open(database):
    async with database.erasing():
        pass
    with pytest.raises(ZeroDivisionError):
        await fail_after_writing(database)
    async with database.reading() as connection:
        assert not await find_gallery(connection, "lost")


async def fail_after_writing(database):
    async with database.writing() as connection:
        await ensure_gallery(connection, "lost")
        raise ZeroDivisionError


@on_both_databases
async def test_each_button_gets_its_own_action(app):
    actions = [{"z": 1, "a": [2, 3]}, {"name": "Mürr"}, {"z": 1, "a": [2, 3]}, {"cat": None}]
    ids = await add_buttons(app.database, actions)
    async with app.database.reading() as connection:
        assert [
            await conversations.button_action(connection, "home", id_) for id_ in ids
        ] == actions
    assert len(set(ids)) == len(actions)


async def test_waiting_for_another_writer_leaves_the_event_loop_free(database):
    async def write():
        async with database.writing() as connection:
            return await ensure_gallery(connection, "home")

    with closing(sqlite3.connect(database.backend.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        writing = asyncio.create_task(write())
        await asyncio.sleep(0.1)
        async with database.reading() as connection:
            assert not await find_gallery(connection, "home")
        assert not writing.done()
        other.execute("COMMIT")
    assert await writing


async def test_a_commit_waits_for_the_disk(database):
    async with database.writing() as connection:
        assert (await connection.exec_driver_sql("PRAGMA synchronous")).scalar() == FULL
