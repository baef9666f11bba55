"""Adds a backup to a database that is in use, where its rows can't keep their ids."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from core.entities import Change, Kind
from core.errors import NothingToExportError, WhichcatError
from core.permissions import HOST
from core.registration import Registration
from core.storage import catalogues, chats
from core.storage.database import Database
from core.storage.edit import editing
from core.storage.settings import settings_of
from core.transfer.exporting import Exporter
from core.transfer.importing import Importer, plan_import
from core.transfer.sources import files_of_zip

OnMerged = Callable[[str, str, Registration | WhichcatError], None]
"""Takes a gallery, a cat's name and what became of that cat."""


async def merge_galleries(
    backup: Database, database: Database, importer: Importer, on_merged: OnMerged
) -> None:
    """Each as if it were exported and imported, which one undo reverses."""
    async with backup.reading() as connection:
        saved = await chats.all_chats(connection)
    for chat in saved:
        async with database.writing() as connection:
            key = await chats.take_in(connection, chat)
        async with backup.reading() as connection:
            settings = await settings_of(connection, chat.key)
        async with editing(database, change := Change(key, HOST, Kind.IMPORT)) as edit:
            await edit.set_settings(settings)
        try:
            (part,) = await Exporter(backup).plan(chat.key)
        except NothingToExportError:
            continue
        with TemporaryDirectory(prefix="whichcat-") as folder:
            with (export := Path(folder, "gallery.zip")).open("wb") as file:
                await Exporter(backup).write(part, file)
            with files_of_zip(export) as files:
                plan = await plan_import(files, is_zip=True)
                async for batch, result in importer.run(plan, change):
                    on_merged(key, batch.name, result)


async def merge_catalogues(backup: Database, database: Database) -> None:
    """A catalogue that the database has already stays as it is."""
    async with backup.reading() as reading:
        for catalogue in await catalogues.list_catalogues(reading):
            async with database.writing() as writing:
                await catalogues.copy_if_missing(reading, writing, catalogue.origin.name)
