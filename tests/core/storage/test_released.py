"""What each release wrote, opened by today's code."""

import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from core.galleries.registration import Added, AlreadyThere
from core.permissions import HOST, Editors, GallerySettings
from core.storage.chats import current_key
from core.storage.tables import changes
from tests.command import saved, whichcat
from tests.database import all_rows, on_both_databases
from tests.doors import Seen, TelegramDoor
from tests.photos import chelsea, person, sources, unzipped, zipped

RELEASED = Path(__file__).parents[2] / "released"
GROUP = "telegram:-1001234567890123"
TABLES = (
    "galleries cats pictures vectors heads sightings changes change_steps buttons questions "
    "catalogues pets"
)


@pytest.fixture(params=sorted(RELEASED.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(params=["upgraded", "sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_url()
    name = "released" if request.param == "upgraded" else "restored"
    return f"sqlite:///{tmp_path / name}.sqlite3"


@pytest.fixture
def _installed(release, database_url):
    if database_url.endswith("released.sqlite3"):
        shutil.copy(release / "whichcat.sqlite3", "released.sqlite3")
        return
    backup = release / "backup.zip"
    if not backup.exists():
        database = (release / "whichcat.sqlite3").read_bytes()
        backup = saved("backup.zip", zipped({"whichcat-backup.sqlite3": database}))
    assert whichcat("import", "--all", backup).status == 0


def test_every_earlier_release_has_a_folder():
    changelog = (RELEASED.parents[1] / "CHANGELOG.md").read_text()
    _, *earlier = re.findall(r"^## (\S+)", changelog, re.MULTILINE)
    assert set(earlier) <= {folder.name for folder in RELEASED.glob("*/")}


@pytest.mark.usefixtures("_installed")
async def test_a_photo_that_a_release_stored_is_not_added_again(app):
    again = await app.registry.register("local", "Zoë 🐈", sources(chelsea(), chelsea(3)))
    assert again.outcomes == [AlreadyThere(), Added()]


@pytest.mark.usefixtures("_installed")
async def test_a_released_database_opens_whole(release, app, page):
    rows = await all_rows(app.database)
    with closing(sqlite3.connect(f"file:{release}/whichcat.sqlite3?immutable=1", uri=True)) as old:
        for name in TABLES.split():
            assert 0 < len(rows[name]) == len(old.execute(f"SELECT * FROM {name}").fetchall())
        assert [tuple(row.values()) for row in rows["pictures"]] == old.execute(
            "SELECT * FROM pictures"
        ).fetchall()

    assert await page.cats() == {"Zoë 🐈": 2}
    assert (await app.naming.who("local", chelsea())).faces[0].decision.name == "Zoë 🐈"
    assert [seen.times for seen in await app.sightings.last_seen("local")] == [1]
    assert await app.galleries.settings(GROUP) == GallerySettings(False, Editors.ADMINS)
    async with app.database.reading() as connection:
        assert await current_key(connection, "telegram:-5") == GROUP
    found = await app.lookalikes.of_main_face("elsewhere", person(), 1)
    assert found.lookalikes[0].pet.details.breed == "Tabby"

    # Only a recent change can be undone.
    async with app.database.writing() as connection:
        await connection.execute(changes.update().values(created_at=time.time()))
    await app.history.undo(GROUP, HOST, "undo")
    assert [
        (cat.name, cat.photos, cat.registered_by, cat.is_archived)
        for cat in await app.galleries.all_cats(GROUP)
    ] == [
        ("Luna", 1, "telegram:42", False),
        ("Old Timer", 1, "telegram:42", True),
        ("Tom", 1, "telegram:42", False),
    ]
    await page.press(Seen("", buttons={"Add to Chelsea": 1}), "Add to Chelsea")
    assert await page.cats() == {"Zoë 🐈": 3}


@pytest.mark.parametrize("database_url", ["upgraded"], indirect=True)
@pytest.mark.parametrize("release", [RELEASED / "0.2.0"], indirect=True)
@pytest.mark.usefixtures("_installed")
async def test_a_message_that_a_release_left_waiting_is_answered(fake_telegram, inbox):
    fake_telegram._files |= {"file4": chelsea(), "file9": chelsea(1)}
    telegram = TelegramDoor(fake_telegram, inbox)
    telegram.start()
    (reply,) = await telegram.replies()
    telegram.stop.set()
    await telegram.running
    assert "Registered Pip with 2 photos" in reply.text


@on_both_databases
def test_a_released_export_comes_back_as_it_went_in(release):
    assert whichcat("import", release / "export.zip").status == 0
    assert whichcat("export", "again.zip").status == 0
    assert unzipped(Path("again.zip").read_bytes()) == unzipped(
        (release / "export.zip").read_bytes()
    )
