"""Looks into the database behind the product's back."""

from core.storage.columns import metadata


async def rows_in(app, table):
    async with app.database.reading() as connection:
        return (await connection.exec_driver_sql(f"SELECT count(*) FROM {table}")).scalar()


async def filled_tables(app):
    return [table for table in metadata.tables if await rows_in(app, table)]
