"""The commands that save and restore the whole database."""

from dataclasses import asdict
from pathlib import Path

from bot.chat.wording.phrases import count
from bot.chat.wording.results import why_skipped
from bot.cli.report import Report
from bot.cli.saving import replacing
from core.app import App
from core.errors import SetupError, WhichcatError
from core.storage.copying import Totals, copy_if_empty, totals_of
from core.storage.database import Database
from core.transfer.backup import is_backup, open_backup, write_backup
from core.transfer.merging import merge_catalogues, merge_galleries

MERGED = (
    "The database was in use already, so the backup was added to it. The backup's undo history, "
    "buttons and heads without a cat were left out: only an empty database takes those."
)


async def save(app: App, report: Report, target: Path) -> None:
    with replacing(target, "a backup", is_backup) as draft:
        totals = await write_backup(app.database, draft, report.track)
        # A wrong DATABASE_URL must not cost anyone their last good backup.
        if not totals.galleries and not totals.catalogues:
            raise SetupError(
                f"The database {app.database.backend.label} is empty, so nothing was written."
            )
    report.result({"zip": str(target), **asdict(totals)}, f"Saved {_listed(totals)} to {target}.")


async def restore(app: App, report: Report, source: Path) -> None:
    if not is_backup(source):
        raise SetupError(
            f"{source} is not a backup from `whichcat export --all`, or it is cut short. "
            "For a folder or one gallery's zip, leave out --all."
        )
    async with open_backup(source) as backup:
        is_whole = await copy_if_empty(backup, app.database, report.track)
        if not is_whole:
            await _merge(app, report, backup)
    totals = await totals_of(app.database)
    report.result(
        {"zip": str(source), "merged": not is_whole, **asdict(totals)},
        f"Restored {source}. The database has {_listed(totals)}.",
    )


async def _merge(app: App, report: Report, backup: Database) -> None:
    async for gallery, batch, result in merge_galleries(backup, app.database, app.importer):
        outcomes = [result] if isinstance(result, WhichcatError) else result.outcomes
        for outcome in outcomes:
            report.has_failed |= isinstance(outcome, WhichcatError)
            if reason := why_skipped(outcome, batch.name):
                report.remark(f"{gallery}, {batch.name}: Skipped. {reason}")
    await merge_catalogues(backup, app.database)
    report.remark(MERGED)


def _listed(totals: Totals) -> str:
    galleries = "1 gallery" if totals.galleries == 1 else f"{totals.galleries:,} galleries"
    return (
        f"{count(totals.photos, 'photo')} of {count(totals.cats, 'cat')} in {galleries}, "
        f"and {count(totals.catalogues, 'catalogue')}"
    )
