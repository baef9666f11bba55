"""Two commands at work on one catalogue."""

from collections.abc import Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from core.errors import SetupError
from core.lookalikes.catalogues.folder import Folder
from tests.command import saved
from tests.database import on_both_databases
from tests.photos import chelsea

pytestmark = on_both_databases


@dataclass(frozen=True)
class Interrupted(Folder):
    meanwhile: Callable

    @asynccontextmanager
    async def open(self, track, warn):
        async with super().open(track, warn) as (first, last):

            async def photo():
                await self.meanwhile()
                return await last.photo()

            yield [first, replace(last, photo=photo)]


@pytest.mark.parametrize(("other", "pets"), [("removes", []), ("finishes first", [2])])
async def test_the_slower_command_gives_way(app, other, pets):
    saved("pets/Kit.jpg", chelsea())
    saved("pets/Tom.jpg", chelsea(1))
    folder = Folder(Path("pets"))
    meanwhile = {
        "removes": lambda: app.catalogues.remove(folder.origin.name),
        "finishes first": lambda: app.catalogues.update(folder),
    }
    slower = Interrupted(folder.path, meanwhile[other])
    with pytest.raises(SetupError, match="meanwhile"):
        await app.catalogues.update(slower)
    assert [catalogue.pets for catalogue in await app.catalogues.all()] == pets
