"""What each release wrote, opened by today's code."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from core.permissions import HOST, Editors, GallerySettings
from core.storage.chats import current_key
from tests.command import saved, whichcat
from tests.database import all_rows, on_both_databases
from tests.doors import Seen
from tests.photos import chelsea, person, unzipped, zipped

RELEASED = Path(__file__).parents[2] / "released" / "0.1.0"
GROUP = "telegram:-1001234567890123"
TABLES = (
    "galleries cats pictures vectors heads sightings changes change_steps buttons questions "
    "catalogues pets"
)


@pytest.fixture
def released():
    """Its journal is dated today, so that it can still be undone."""
    shutil.copy(RELEASED / "whichcat.sqlite3", "released.sqlite3")
    with closing(sqlite3.connect("released.sqlite3")) as database, database:
        database.execute("UPDATE changes SET created_at = ?", [time.time()])
    return Path("released.sqlite3")


@pytest.fixture(params=["upgraded", "sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_url()
    name = "released" if request.param == "upgraded" else "restored"
    return f"sqlite:///{tmp_path / name}.sqlite3"


@pytest.fixture
def _installed(released, database_url):
    if not database_url.endswith(released.name):
        backup = saved("backup.zip", zipped({"whichcat-backup.sqlite3": released.read_bytes()}))
        assert whichcat("import", "--all", backup).status == 0


@pytest.mark.usefixtures("_installed")
async def test_a_released_database_opens_whole(app, page):
    rows = await all_rows(app.database)
    with closing(sqlite3.connect(f"file:{RELEASED}/whichcat.sqlite3?immutable=1", uri=True)) as old:
        for name in TABLES.split():
            assert 0 < len(rows[name]) == len(old.execute(f"SELECT * FROM {name}").fetchall())
        assert [tuple(row.values()) for row in rows["pictures"]] == old.execute(
            "SELECT * FROM pictures"
        ).fetchall()

    assert await page.cats() == {"Zoë 🐈": 2}
    assert (await app.naming.who("local", chelsea())).faces[0].decision.name == "Zoë 🐈"
    assert [seen.times for seen in await app.sightings.last_seen("local")] == [1]
    assert await app.keeper.settings(GROUP) == GallerySettings(False, Editors.ADMINS)
    async with app.database.reading() as connection:
        assert await current_key(connection, "telegram:-5") == GROUP
    found = await app.lookalikes.of_main_face("elsewhere", person(), 1)
    assert found.lookalikes[0].pet.details.breed == "Tabby"

    await app.history.undo(GROUP, HOST, "undo")
    assert [
        (cat.name, cat.photos, cat.registered_by, cat.is_archived)
        for cat in await app.keeper.all_cats(GROUP)
    ] == [
        ("Luna", 1, "telegram:42", False),
        ("Old Timer", 1, "telegram:42", True),
        ("Tom", 1, "telegram:42", False),
    ]
    await page.press(Seen("", buttons={"Add to Chelsea": 1}), "Add to Chelsea")
    assert await page.cats() == {"Zoë 🐈": 3}


@on_both_databases
def test_a_released_export_comes_back_as_it_went_in():
    assert whichcat("import", RELEASED / "export.zip").status == 0
    assert whichcat("export", "again.zip").status == 0
    assert unzipped(Path("again.zip").read_bytes()) == unzipped(
        (RELEASED / "export.zip").read_bytes()
    )
