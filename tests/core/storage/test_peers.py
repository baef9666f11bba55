import asyncio
from contextlib import aclosing

import pytest

from core.storage.engines import postgres
from tests.command import PATIENCE, eventually
from tests.database import on_both_databases, on_postgres


@pytest.fixture
async def pair(app):
    """Two processes' peers."""
    backend = app.database.backend
    async with (
        aclosing(backend.peers()) as first,
        aclosing(backend.peers()) as second,
    ):
        yield first, second


@on_both_databases
async def test_a_lock_has_one_holder_however_often_it_asks(pair, tmp_path):
    first, second = pair
    assert [await each.try_lock("a: 0") for each in (first, first, second)] == [True, True, False]
    await first.unlock("a: 0")
    assert [await each.try_lock("a: 0") for each in (second, first)] == [True, False]
    await second.aclose()
    assert not list(tmp_path.glob(".*.locks/*"))


@on_postgres
async def test_a_holder_that_falls_silent_loses_its_lock_and_finds_out(pair, monkeypatch):
    first, second = pair
    await second.try_lock("connected")
    monkeypatch.setattr(
        postgres, "END_SILENT_SESSION", postgres.END_SILENT_SESSION.replace("30s", "2s")
    )
    assert await first.try_lock("shard")
    async with asyncio.timeout(PATIENCE):
        while not await second.try_lock("shard"):
            await asyncio.sleep(0.05)
    await eventually(first._session.is_closed)
    assert not await first.try_lock("shard")
