"""The whole backup: a zip that holds the database as a SQLite file, whatever kind it came from.

So the migrations bring an old backup up to date, and a backup needs no format of its own.
"""

import asyncio
import zipfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from core.entities import Change, Kind, Totals
from core.errors import NewerDatabaseError, NothingToExportError, SetupError, WhichcatError
from core.galleries.registration import Registration
from core.permissions import HOST
from core.progress import Track
from core.storage import catalogues, chats
from core.storage.copying import copy_if_empty, totals_of
from core.storage.database import Database, open_database
from core.storage.edit import editing
from core.storage.engines.sqlite import SqliteFile
from core.storage.galleries import settings_of
from core.transfer.exporting import Exporter
from core.transfer.importing import Importer, plan_import
from core.transfer.sources import ZIP_FAULTS, check_growth, files_of_zip

DATABASE = "whichcat-backup.sqlite3"
OnMerged = Callable[[str, str, Registration | WhichcatError], None]
"""Takes a gallery, a cat's name and what became of that cat."""


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return DATABASE in archive.namelist()
    except (*ZIP_FAULTS, OSError):
        return False


@dataclass(frozen=True, slots=True)
class Backups:
    _database: Database
    _importer: Importer
    _track: Track

    async def totals(self) -> Totals:
        return await totals_of(self._database)

    async def save(self, target: Path) -> Totals:
        # The system's temporary folder may be small, or in memory.
        with TemporaryDirectory(dir=target.parent) as folder:
            file = Path(folder, DATABASE)
            async with open_database(SqliteFile(file)) as copy:
                await copy_if_empty(self._database, copy, self._track)
                totals = await totals_of(copy)
            # A wrong DATABASE_URL must not cost anyone their last good backup.
            if not totals.galleries and not totals.catalogues:
                label = self._database.backend.label
                raise SetupError(f"The database {label} is empty, so nothing was written.")
            with zipfile.ZipFile(target, "w") as archive:
                await asyncio.to_thread(archive.write, file, DATABASE)
        return totals

    async def restore(self, source: Path, on_merged: OnMerged) -> bool:
        """False if the database was in use, so that the backup had to be merged into it."""
        async with _open_backup(source) as backup:
            if not (is_whole := await copy_if_empty(backup, self._database, self._track)):
                await self._merge_galleries(backup, on_merged)
                await self._merge_catalogues(backup)
        return is_whole

    async def _merge_galleries(self, backup: Database, on_merged: OnMerged) -> None:
        """Rows can't keep their ids, so each is exported and imported, which one undo reverses."""
        async with backup.reading() as connection:
            saved = await chats.all_chats(connection)
        for chat in saved:
            async with self._database.writing() as connection:
                key = await chats.take_in(connection, chat)
            async with backup.reading() as connection:
                settings = await settings_of(connection, chat.key)
            async with editing(self._database, change := Change(key, HOST, Kind.IMPORT)) as edit:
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
                    async for batch, result in self._importer.run(plan, change):
                        on_merged(key, batch.name, result)

    async def _merge_catalogues(self, backup: Database) -> None:
        """A catalogue that the database has already stays as it is."""
        async with backup.reading() as reading:
            for catalogue in await catalogues.list_catalogues(reading):
                async with self._database.writing() as writing:
                    await catalogues.copy_if_missing(reading, writing, catalogue.origin.name)


@asynccontextmanager
async def _open_backup(path: Path) -> AsyncIterator[Database]:
    """A temporary copy, whose checksum has been checked."""
    with TemporaryDirectory(prefix="whichcat-") as folder:
        file = await asyncio.to_thread(_unpack, path, folder)
        try:
            async with open_database(SqliteFile(file)) as backup:
                yield backup
        except NewerDatabaseError as error:
            raise SetupError(
                f"{path} comes from a newer whichcat, so nothing was restored. Upgrade whichcat."
            ) from error


def _unpack(path: Path, folder: str) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            check_growth(archive.getinfo(DATABASE).file_size, path.stat().st_size)
            return Path(archive.extract(DATABASE, folder))
    # A password gives the RuntimeError.
    except (*ZIP_FAULTS, RuntimeError) as error:
        raise SetupError(f"{path} is damaged, so nothing was restored.") from error
    except OSError as error:
        raise SetupError(
            f"{path} can't be unpacked in {Path(folder).parent}: {error.strerror}. "
            "TMPDIR chooses another folder."
        ) from error
