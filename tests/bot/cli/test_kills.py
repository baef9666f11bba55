"""Long jobs are killed halfway, and run again."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from core.galleries.embeddings import PICTURES_A_COMMIT
from core.lookalikes.catalogues.folder import Folder
from core.transfer.backup import DATABASE
from tests.command import saved, whichcat
from tests.database import on_both_databases, rows_in
from tests.photos import chelsea, chelsea_image, encoded, sources, zipped

pytestmark = on_both_databases

TESTS = Path(__file__).parents[2]


def kill(statement, occurrence, *arguments):
    command = sys.executable, TESTS / "dying.py", statement, occurrence, *arguments
    killed = subprocess.run(list(map(str, command)), env=os.environ | {"TMPDIR": str(Path.cwd())})
    assert killed.returncode == -signal.SIGKILL


def cats():
    return {cat["name"]: cat["photos"] for cat in whichcat("cats", "--json").lines}


def test_an_import_goes_on_after_the_last_whole_cat():
    for view, name in enumerate(["Kit_1", "Kit_2", "Tom_1", "Tom_2"]):
        saved(f"cats/{name}.jpg", chelsea(view))
    kill("INSERT INTO heads", 4, "import", "cats", "--force")
    assert cats() == {"Kit": 2}
    assert [line["added"] for line in whichcat("import", "cats", "--force", "--json").lines] == [
        0,
        2,
    ]
    assert cats() == {"Kit": 2, "Tom": 2}


def test_a_restore_is_all_or_nothing():
    backup = (TESTS / "released" / "0.1.0" / "whichcat.sqlite3").read_bytes()
    saved("all.zip", zipped({DATABASE: backup}))
    kill("INSERT INTO heads", 1, "import", "--all", "all.zip")
    assert cats() == {}
    assert not whichcat("import", "--all", "all.zip", "--json").lines[0]["merged"]
    assert cats() == {"Zoë 🐈": 2}


async def test_a_catalogue_stays_unseen_until_its_build_is_repeated(app):
    for view in range(3):
        saved(f"pets/Rex_{view}.jpg", chelsea(view))
    kill("INSERT INTO pets", 3, "catalog", "add", "pets")
    assert (await rows_in(app, "pictures"), await app.catalogues.has_pets()) == (2, False)
    assert (await app.catalogues.update(Folder(Path("pets")))).pets == 3
    assert (await rows_in(app, "pictures"), await app.catalogues.has_pets()) == (3, True)


async def test_embedding_again_keeps_what_it_had_done(app):
    photos = [encoded(chelsea_image(), quality=80 + view) for view in range(PICTURES_A_COMMIT + 2)]
    await app.registry.register("local", "Tom", sources(*photos), force=True)
    async with app.database.writing() as connection:
        await connection.exec_driver_sql("UPDATE vectors SET model = 'an earlier one'")
    kill("INSERT INTO vectors", len(photos), "who", saved("a.jpg", chelsea()))
    assert await rows_in(app, "vectors") == len(photos) + PICTURES_A_COMMIT
    assert (await app.naming.who("local", chelsea())).faces[0].decision.name == "Tom"
    assert await rows_in(app, "vectors") == 2 * len(photos)
