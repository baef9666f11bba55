"""Checks a host's set-up without changing it. A check says what it found, or raises."""

from collections.abc import Awaitable, Callable

from bot.cli.commands.doctor import host, tokens
from bot.cli.report import Report
from bot.logs import RedactingFormatter
from bot.settings import Settings
from core.errors import SetupError, StorageError
from models.manifest import BrokenModelError

CHECKS: dict[str, Callable[[Settings], Awaitable[str]]] = {
    "settings": host.check_settings,
    "model": host.check_model,
    "database": host.check_database,
    "disk": host.check_disk,
    "machine": host.check_machine,
    "telegram": tokens.check_telegram,
    "discord": tokens.check_discord,
}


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
