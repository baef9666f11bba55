"""Several apps on one database. They share nothing else, like processes."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from core import limits
from core.app import open_app
from core.errors import AlreadyUndoneError, GalleryFullError
from core.galleries.corrections import Claim
from core.permissions import HOST
from core.storage.galleries import ensure_gallery, find_gallery
from tests.database import kept_heads, on_both_databases

pytestmark = on_both_databases


@pytest.fixture
async def apps(app, vision):
    async with AsyncExitStack() as stack:
        yield [
            await stack.enter_async_context(open_app(app.database.backend, vision)) for _ in "abc"
        ]


async def at_once(jobs):
    results = await asyncio.gather(*jobs, return_exceptions=True)
    return [type(result) for result in results if isinstance(result, Exception)]


async def test_writers_of_one_new_name_make_one_cat(app, apps):
    heads = await kept_heads(app, "home", 12)
    claims = (apps[head % 3].corrections.claim("home", HOST, Claim(head, "Tom")) for head in heads)
    assert await at_once(claims) == []
    assert [(cat.name, cat.photos) for cat in await app.galleries.cats("home")] == [("Tom", 12)]


async def test_writers_keep_a_limit_between_them(app, apps, monkeypatch):
    monkeypatch.setattr(limits, "CATS_IN_GALLERY", 4)
    heads = await kept_heads(app, "home", 12)
    claims = (
        apps[head % 3].corrections.claim("home", HOST, Claim(head, str(head))) for head in heads
    )
    assert await at_once(claims) == [GalleryFullError] * 8
    names = {cat.name for cat in await app.galleries.cats("home")}
    assert [set((await each.naming.rosters.get("home")).names) for each in apps] == [names] * 3


async def test_a_change_is_undone_once(app, apps):
    (head,) = await kept_heads(app, "home", 1)
    change = (await app.corrections.claim("home", HOST, Claim(head, "Tom"))).change
    undos = (each.history.undo("home", HOST, "press", change) for each in apps)
    assert await at_once(undos) == [AlreadyUndoneError] * 2


async def test_a_reader_sees_one_moment(app):
    async with app.database.reading() as reader:
        assert not await find_gallery(reader, "home")
        async with app.database.writing() as writer:
            await ensure_gallery(writer, "home")
        assert not await find_gallery(reader, "home")
