"""A database that goes away or runs out of room, and what the user hears."""

import asyncio

import pytest

from core.errors import DatabaseUnavailableError
from core.storage.galleries import ensure_gallery
from tests.command import whichcat
from tests.database import on_both_databases, on_postgres, rows_in
from tests.photos import chelsea


@on_both_databases
async def test_a_full_disk_is_named_and_costs_nothing(page, fill_disk, caplog):
    await page.one("/register Tom", [chelsea()])
    await fill_disk(True)
    assert "disk is full" in (await page.one("/register Tom", [chelsea(1)])).text
    assert "can't be used" in caplog.text
    await fill_disk(False)
    assert await page.cats() == {"Tom": 1}
    await page.one("/register Tom", [chelsea(1)])
    assert await page.cats() == {"Tom": 2}


@on_postgres
async def test_an_outage_is_named_and_then_over(page, postgres, caplog):
    await page.one("/register Tom", [chelsea()])
    with postgres.stopped():
        assert "can't reach my database" in (await page.one("/cats")).text
        ran = await asyncio.to_thread(whichcat, "cats")
    assert (ran.status, "can't be used" in ran.err) == (1, True)
    assert await page.cats() == {"Tom": 1}
    assert "can't be used" in caplog.text
    assert "w/rd" not in caplog.text + ran.err


@on_postgres
async def test_a_restart_between_messages_goes_unnoticed(page, postgres):
    await page.one("/register Tom", [chelsea()])
    with postgres.stopped():
        pass
    assert await page.cats() == {"Tom": 1}


@on_postgres
@pytest.mark.parametrize("before", ["a query", "the commit"])
@pytest.mark.parametrize("is_noticed", [False, True])
async def test_a_transaction_that_is_cut_off_leaves_nothing(app, postgres, before, is_noticed):
    async def write():
        async with app.database.writing() as connection:
            await ensure_gallery(connection, "first")
            process = (await connection.exec_driver_sql("SELECT pg_backend_pid()")).scalar()
            postgres.sql(f"SELECT pg_terminate_backend({process}, 60000)")
            if is_noticed:
                await asyncio.sleep(0.01)
            if before == "a query":
                await ensure_gallery(connection, "second")

    with pytest.raises(DatabaseUnavailableError):
        await write()
    assert await rows_in(app, "galleries") == 0
