"""Checks a host's set-up without changing it. A check says what it found, or raises."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from PIL import Image

from bot.cli.commands.running import Report, count, open_vision
from bot.logs import RedactingFormatter
from bot.settings import Settings
from core.databases import SqliteFile, inspect_database
from core.errors import SetupError, StorageError
from core.images.photos import to_jpeg
from core.limits import MEGABYTE
from models.heads import Species
from models.host import usable_cpus, usable_memory
from models.lookalike import LookalikeModel
from models.manifest import BrokenModelError

LEAST_FREE_BYTES = 100 * MEGABYTE
LEAST_MEMORY_BYTES = 400 * MEGABYTE
PATIENCE_SECONDS = 15


async def examine(report: Report) -> None:
    try:
        settings = Settings.load()
    except SetupError as error:
        _tell(report, "settings", str(error), is_ok=False)
        return
    for name, check in CHECKS.items():
        try:
            finding, is_ok = await check(settings), True
        except (SetupError, StorageError, BrokenModelError, OSError) as error:
            finding, is_ok = str(error), False
        _tell(report, name, RedactingFormatter(settings.secrets).redact(finding), is_ok=is_ok)


def _tell(report: Report, check: str, finding: str, *, is_ok: bool) -> None:
    report.has_failed |= not is_ok
    report.result(
        {"check": check, "ok": is_ok, "finding": finding},
        f"{'ok' if is_ok else 'FAILED':<7}{check:<9} {finding}",
    )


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


async def check_telegram(settings: Settings) -> str:
    """Takes no update."""
    if not settings.telegram_token:
        return "TELEGRAM_TOKEN is not set."
    import telegram

    from bot.telegram.adapter import REJECTED_TOKEN
    from bot.telegram.calls import make_bot

    bot = make_bot(settings.telegram_token.get_secret_value(), str(settings.telegram_api_url))
    try:
        await bot.initialize()
    except telegram.error.InvalidToken:
        raise SetupError(REJECTED_TOKEN) from None
    except telegram.error.TelegramError as error:
        raise SetupError(f"Telegram can't be reached: {error}") from None
    finally:
        await bot.shutdown()
    privacy = "off" if bot.can_read_all_group_messages else "on"
    return f"The token is @{bot.username}'s. Its privacy mode is {privacy}."


async def check_discord(settings: Settings) -> str:
    """Opens no gateway session."""
    if not settings.discord_token:
        return "DISCORD_TOKEN is not set."
    import aiohttp
    import discord

    from bot.discord.shards import NO_INTENT, REJECTED_TOKEN

    try:
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            discord.Client(intents=discord.Intents.none()) as client,
        ):
            await client.login(settings.discord_token.get_secret_value())
            user, flags = client.user, client.application_flags
    except discord.LoginFailure:
        raise SetupError(REJECTED_TOKEN) from None
    except (OSError, aiohttp.ClientError, discord.HTTPException) as error:
        raise SetupError(f"Discord can't be reached: {str(error) or 'no answer'}") from None
    has_intent = flags.gateway_message_content or flags.gateway_message_content_limited
    if settings.discord_read_photos and not has_intent:
        raise SetupError(NO_INTENT)
    return f"The token is {user}'s."


CHECKS: dict[str, Callable[[Settings], Awaitable[str]]] = {
    "settings": check_settings,
    "model": check_model,
    "database": check_database,
    "disk": check_disk,
    "machine": check_machine,
    "telegram": check_telegram,
    "discord": check_discord,
}
