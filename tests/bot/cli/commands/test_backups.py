import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.app import open_app
from core.lookalikes.catalogues.folder import Folder
from core.permissions import HOST, Editors, GallerySettings
from core.progress import unwatched
from core.storage import chats
from core.storage.conversations import add_buttons
from core.storage.copying import copy_if_empty
from core.storage.engines.urls import backend_at
from core.transfer.backup import DATABASE
from tests.command import saved, whichcat
from tests.database import all_rows, on_both_databases
from tests.photos import chelsea, person, sources, unzipped, zipped

LOCKED = GallerySettings(editors=Editors.ADMINS)


async def ran(*arguments):
    return await asyncio.to_thread(whichcat, *arguments)


@pytest.fixture
async def _backed_up(app, page):
    await page.one("/register Zoë", [chelsea(), chelsea(1)])
    await page.one(photos=[chelsea(2)])
    await app.registry.register("left", "Tom", sources(chelsea(3)))
    await app.galleries.set_settings("without cats", HOST, LOCKED)
    async with app.database.writing() as connection:
        await chats.mark_left(connection, "left")
    await app.catalogues.update(Folder(Path(saved("pets/Rex.jpg", chelsea())).parent))
    assert (await ran("export", "--all", "all.zip", "--json")).lines == [
        {"zip": "all.zip", "galleries": 3, "cats": 2, "photos": 3, "catalogues": 1}
    ]


@pytest.fixture
async def other(database_url, postgres, vision, monkeypatch):
    """An app on the other kind of database, which commands use from now on."""
    url = postgres.new_url() if database_url.startswith("sqlite") else "sqlite:///other.sqlite3"
    monkeypatch.setenv("DATABASE_URL", url)
    async with open_app(backend_at(url), vision) as opened:
        yield opened


@on_both_databases
@pytest.mark.usefixtures("_backed_up")
async def test_every_row_reaches_the_other_kind_of_database(app, page, other):
    rows = await all_rows(app.database)
    later = await page.one("/rename Zoë\nKit")
    for is_merged in (False, True):
        restored = await ran("import", "--all", "all.zip", "--json")
        assert (restored.status, restored.lines[0]["merged"]) == (0, is_merged)
        now = await all_rows(other.database)
        # Meeting a head again renews it.
        for row in [*rows["heads"], *now["heads"]] if is_merged else []:
            del row["kept_at"]
        assert now == rows
    async with other.database.writing() as connection:
        (button,) = await add_buttons(connection, "local", [{}])
    assert button > max(later.buttons.values())
    assert (await other.registry.register("new", "Kit", sources(chelsea()))).added == 1


@on_both_databases
@pytest.mark.usefixtures("_backed_up")
async def test_a_database_in_use_gains_the_backup_and_loses_nothing(other):
    await other.registry.register("left", "Kit", sources(chelsea(3), chelsea(4)))
    restored = await ran("import", "--all", "all.zip")
    assert restored.status == 0
    assert "left, Tom: Skipped" in restored.err
    assert "undo history" in restored.err
    for gallery, cats in (("local", [("Zoë", 2)]), ("left", [("Kit", 2)])):
        assert [(cat.name, cat.photos) for cat in await other.galleries.cats(gallery)] == cats
    assert await other.galleries.settings("without cats") == LOCKED
    found = await other.lookalikes.of_main_face("elsewhere", person(), 1)
    assert found.lookalikes[0].pet.details.name == "Rex"


async def test_a_running_app_does_not_take_a_restored_gallery_for_the_one_it_knew(app, other):
    await app.registry.register("local", "Tom", sources(chelsea()))
    await other.registry.register("local", "Kit", sources(chelsea()))
    assert (await app.naming.rosters.get("local")).names == ["Tom"]
    await app.galleries.erase_gallery("local", HOST)
    assert await copy_if_empty(other.database, app.database, unwatched)
    assert (await app.naming.rosters.get("local")).names == ["Kit"]


def from_the_future(backup):
    with closing(sqlite3.connect(saved("future", unzipped(backup)[DATABASE]))) as file, file:
        file.execute("UPDATE alembic_version SET version_num = '9999'")
    return zipped({DATABASE: Path("future").read_bytes()})


def test_what_is_no_good_backup_changes_nothing(monkeypatch):
    whichcat("register", "Tom", saved("a.jpg", chelsea()))
    whichcat("export", "--all", "all.zip")
    whichcat("export", "one.zip")
    backup, export = Path("all.zip").read_bytes(), Path("one.zip").read_bytes()
    assert "not an export" in whichcat("export", "all.zip").err
    assert "not a backup" in whichcat("export", "--all", "one.zip").err
    assert whichcat("export", "--all", "--gallery", "x", "all.zip").status == 2

    monkeypatch.setenv("DATABASE_URL", "sqlite:///empty.sqlite3")
    assert "add --all" in whichcat("import", "all.zip").err
    for file, words in (
        (export, "leave out --all"),
        (backup[:-100], "cut short"),
        (backup.replace(b"Tom", b"Tim"), "damaged"),
        (zipped({DATABASE: "a shopping list, long enough to have a header"}), "not a database"),
        (from_the_future(backup), "newer whichcat"),
    ):
        refused = whichcat("import", "--all", saved("bad.zip", file))
        assert (refused.status, words in refused.err) == (1, True), refused.err
    assert "is empty" in whichcat("export", "--all", "all.zip").err
    assert (Path("all.zip").read_bytes(), Path("one.zip").read_bytes()) == (backup, export)
