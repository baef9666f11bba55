"""Fresh databases of both kinds, and a look into them behind the product's back."""

import asyncio

import numpy as np
import pytest
from sqlalchemy import event, select

from core.storage import galleries, sightings
from core.storage.pictures import Space
from core.storage.tables import metadata
from models.metric import unit
from tests.command import PATIENCE

on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


@pytest.fixture
def database_url(request, tmp_path):
    """The database of `app` and of every command: SQLite, unless a mark above says otherwise."""
    if getattr(request, "param", "sqlite") == "postgres":
        return request.getfixturevalue("postgres").new_url()
    return f"sqlite:///{tmp_path / 'whichcat.sqlite3'}"


async def rows_in(app, table):
    async with app.database.reading() as connection:
        return (await connection.exec_driver_sql(f"SELECT count(*) FROM {table}")).scalar()


async def filled_tables(app):
    """Without the checksums of updates and the bot's list of its servers, which are no chat's."""
    tables = metadata.tables.keys() - {"arrivals", "memberships"}
    return [table for table in tables if await rows_in(app, table)]


async def all_answered(app):
    async with asyncio.timeout(PATIENCE):
        while await rows_in(app, "inbox"):
            await asyncio.sleep(0.01)


async def all_rows(database):
    """By table, without the revisions, which only caches read."""
    rows = {}
    async with database.reading() as connection:
        for name, table in metadata.tables.items():
            columns = [column for column in table.c if column.name != "revision"]
            found = await connection.execute(select(*columns).order_by(*table.primary_key))
            rows[name] = [dict(row) for row in found.mappings()]
    return rows


async def kept_heads(app, gallery, number):
    """Heads without a cat. They are made up, which spares the networks."""
    space = Space("naming", app.vision.model.embedder_id)
    width = app.vision.metric.background.shape[1]
    vectors = unit(np.random.default_rng(0).normal(size=(number, width)))
    async with app.database.writing() as connection:
        heads = [
            await galleries.keep_head(connection, gallery, b"%d" % row, space, vector, None)
            for row, vector in enumerate(vectors)
        ]
        for head in heads:
            await sightings.note(connection, gallery, head.digest, float(head.id))
    return [head.id for head in heads]


NO_ROOM = (
    "CREATE FUNCTION refuse() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql",
    "CREATE TRIGGER no_room BEFORE INSERT ON pictures EXECUTE FUNCTION refuse()",
)


@pytest.fixture
async def fill_disk(app, database_url):
    """SQLite gives a full disk's error at its limit of pages. Postgres is told to raise its own."""

    def limit(connection, *_):
        connection.cursor().execute(f"PRAGMA max_page_count = {pages}")

    async def fill(is_full):
        nonlocal pages
        pages = 1 if is_full else 2**30
        if database_url.startswith("postgres"):
            async with app.database.writing() as connection:
                for statement in NO_ROOM if is_full else ["DROP FUNCTION refuse CASCADE"]:
                    await connection.exec_driver_sql(statement)

    pages = 2**30
    if database_url.startswith("sqlite"):
        async with app.database.reading() as connection:
            event.listen(connection.sync_engine, "checkout", limit)
    return fill
