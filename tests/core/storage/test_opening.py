import sqlite3
import sys
from contextlib import closing
from urllib.parse import quote

import pytest
from sqlalchemy import inspect

from core.errors import DatabaseUnavailableError, SetupError
from core.storage.database import open_database
from core.storage.engines.sqlite import SqliteFile
from core.storage.engines.urls import backend_at
from tests.command import whichcat
from tests.database import on_both_databases, on_postgres
from tests.postgres import PASSWORD


async def opens(url):
    async with open_database(backend_at(url)):
        pass


async def test_sqlite_has_a_write_ahead_log_and_foreign_keys(app):
    async with app.database.reading() as connection:
        pragmas = [
            (await connection.exec_driver_sql(f"PRAGMA {name}")).scalar()
            for name in ("journal_mode", "foreign_keys")
        ]
    assert pragmas == ["wal", 1]


async def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path):
    newer, foreign = tmp_path / "newer", tmp_path / "foreign"
    with closing(sqlite3.connect(newer)) as connection:
        connection.executescript("CREATE TABLE alembic_version AS SELECT '9999' AS version_num")
    foreign.write_text("a shopping list, long enough to have a header")
    for file, words in ((newer, "newer whichcat"), (foreign, "not a database")):
        before = file.read_bytes()
        with pytest.raises((SetupError, DatabaseUnavailableError), match=words):
            async with open_database(SqliteFile(file)):
                pass
        assert file.read_bytes() == before


@on_both_databases
@pytest.mark.parametrize(
    ("table", "words"), [("alembic_version", "newer whichcat"), ("sightings", "already exists")]
)
async def test_another_schema_is_refused_untouched(database_url, table, words):
    engine = backend_at(database_url).create_engine()
    async with engine.begin() as connection:
        await connection.exec_driver_sql(f"CREATE TABLE {table} AS SELECT '9999' AS version_num")
    with pytest.raises(SetupError, match=words):
        await opens(database_url)
    async with engine.connect() as connection:
        assert await connection.run_sync(lambda sync: inspect(sync).get_table_names()) == [table]
    await engine.dispose()


@on_both_databases
async def test_processes_that_start_together_migrate_once(spawn):
    started = [await spawn("cats") for _ in range(3)]
    assert [await process.status() for process in started] == [0, 0, 0]


@on_postgres
@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ("postgres:", "postgresql:", "?sslmode=disable"),
        (PASSWORD, quote(PASSWORD, safe=""), "?sslmode=prefer&channel_binding=require"),
        (f":{PASSWORD}", "", f"?password={quote(PASSWORD, safe='')}&application_name=cats"),
    ],
)
async def test_urls_as_hosts_give_them(database_url, old, new, options):
    url = database_url.replace(old, new) + options
    await opens(url)
    assert PASSWORD in backend_at(url).secrets
    assert "100" not in repr(backend_at(url)).replace(database_url.rpartition("@")[2], "")


@on_postgres
@pytest.mark.parametrize(
    ("old", "new", "options", "words"),
    [
        ("100%", "101%", "", "password authentication failed"),
        ("/test", "/missing", "", "does not exist"),
        ("", "", "?sslmode=require", "rejected SSL"),
        ("", "", "?ssl=true", "rejected SSL"),
        ("", "", "?sslmode=please", "sslmode"),
        ("@127.0.0.1:", "@127.0.0.1:port", "", "DATABASE_URL is wrong"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(
    database_url, old, new, options, words, monkeypatch
):
    monkeypatch.setenv("DATABASE_URL", database_url.replace(old, new) + options)
    ran = whichcat("cats")
    assert (ran.status, words in ran.err) == (1, True), ran.err
    assert "w/rd" not in ran.err


async def test_an_encoding_that_would_lose_names_is_refused(postgres):
    with pytest.raises(SetupError, match="LATIN1"):
        await opens(postgres.new_url("TEMPLATE template0 ENCODING 'LATIN1'"))


@on_postgres
def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "asyncpg", None)
    ran = whichcat("cats")
    assert (ran.status, ".[postgres]" in ran.err) == (1, True)


@on_postgres
async def test_a_host_that_wipes_its_disk_may_use_postgres(spawn):
    server = await spawn("serve", "--port", 0, DYNO="worker.1")
    await server.says("stored in postgres://127.0.0.1")
    assert "w/rd" not in server.output
