"""The checks that need no chat platform."""

import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from bot.cli.report import count
from bot.cli.running import open_vision
from bot.settings import Settings
from core.databases import SqliteFile, inspect_database
from core.errors import SetupError
from core.images.photos import to_jpeg
from core.limits import MEGABYTE
from core.memory import usable_memory
from models.cpus import usable_cpus
from models.heads import Species
from models.lookalike import LookalikeModel

LEAST_FREE_BYTES = 100 * MEGABYTE
LEAST_MEMORY_BYTES = 400 * MEGABYTE


async def check_settings(settings: Settings) -> str:
    settings.require_lasting_storage()
    return "Read from the environment" + " and .env" * Path(".env").is_file() + "."


async def check_model(settings: Settings) -> str:
    vision = open_vision(settings)
    blank = Image.new("RGB", (64, 64))
    vision.look(to_jpeg(blank))
    vision.metric.place(vision.embedder.embed(blank)[None])
    LookalikeModel.beside(vision.model.path).vector(blank, Species.CAT)
    return f"The networks in {vision.model.path} match their checksums, and run."


async def check_database(settings: Settings) -> str:
    backend = settings.database
    if isinstance(backend, SqliteFile) and not backend.path.exists():
        return f"{backend.label} does not exist yet. It is created when it is first needed."
    if (found := await inspect_database(backend)) is None:
        return f"{backend.label} answers, and is set up when it is first needed."
    cats, is_current = found
    upgrade = "" if is_current else " The next start upgrades its format."
    return f"{backend.label} holds {count(cats, 'cat')}.{upgrade}"


async def check_disk(settings: Settings) -> str:
    needed = [Path(tempfile.gettempdir())]
    if isinstance(backend := settings.database, SqliteFile):
        file = backend.path.absolute()
        # SQLite writes beside its file too.
        folder = next(parent for parent in file.parents if parent.exists())
        if not folder.is_dir():
            raise SetupError(f"{folder} is not a folder, so it can't hold the database.")
        needed = [folder, *([file] if file.exists() else []), *needed]
    for path in needed:
        if not os.access(path, os.W_OK):
            raise SetupError(f"This user can't write to {path}.")
        if (free := shutil.disk_usage(path).free) < LEAST_FREE_BYTES:
            raise SetupError(f"Only {free // MEGABYTE} MB are free at {path}.")
    return f"{shutil.disk_usage(needed[0]).free // MEGABYTE:,} MB are free at {needed[0]}."


async def check_machine(_settings: Settings) -> str:
    found = f"{count(usable_cpus(), 'CPU')} and {usable_memory() // MEGABYTE:,} MB of memory."
    if usable_memory() < LEAST_MEMORY_BYTES:
        raise SetupError(f"{found} A bot needs {LEAST_MEMORY_BYTES // MEGABYTE} MB.")
    return found
