"""The commands that save and restore the whole database."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from bot.chat.wording.results import why_skipped
from bot.cli.report import Report, count
from bot.cli.saving import replacing
from core.app import App
from core.entities import Totals
from core.errors import SetupError, WhichcatError
from core.registration import Registration
from core.transfer.backup import is_backup

MERGED = (
    "The database was in use already, so the backup was added to it. The backup's undo history, "
    "buttons and heads without a cat were left out: only an empty database takes those."
)


async def save(app: App, report: Report, target: Path) -> None:
    with replacing(target, "a backup", is_backup) as draft:
        totals = await app.backups.save(draft)
    report.result({"zip": str(target), **asdict(totals)}, f"Saved {_listed(totals)} to {target}.")


async def restore(app: App, report: Report, source: Path) -> None:
    if not is_backup(source):
        raise SetupError(
            f"{source} is not a backup from `whichcat export --all`, or it is cut short. "
            "For a folder or one gallery's zip, leave out --all."
        )
    if not (is_whole := await app.backups.restore(source, partial(_report_merged, report))):
        report.remark(MERGED)
    totals = await app.backups.totals()
    report.result(
        {"zip": str(source), "merged": not is_whole, **asdict(totals)},
        f"Restored {source}. The database has {_listed(totals)}.",
    )


def _report_merged(
    report: Report, gallery: str, name: str, result: Registration | WhichcatError
) -> None:
    for outcome in [result] if isinstance(result, WhichcatError) else result.outcomes:
        report.has_failed |= isinstance(outcome, WhichcatError)
        if reason := why_skipped(outcome, name):
            report.remark(f"{gallery}, {name}: Skipped. {reason}")


def _listed(totals: Totals) -> str:
    galleries = "1 gallery" if totals.galleries == 1 else f"{totals.galleries:,} galleries"
    return (
        f"{count(totals.photos, 'photo')} of {count(totals.cats, 'cat')} in {galleries}, "
        f"and {count(totals.catalogues, 'catalogue')}"
    )
