"""Fresh databases of both kinds, and a look into them behind the product's back."""

import pytest

from core.storage.columns import metadata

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
    return [table for table in metadata.tables if await rows_in(app, table)]
