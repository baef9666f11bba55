"""The commands that manage look-alike catalogues."""

from pathlib import Path

from bot.chat.wording import count
from bot.cli.report import Report
from core.app import App
from core.errors import PhotoError


async def add(app: App, report: Report, folder: Path) -> None:
    change = await app.catalogues.add_folder(folder)
    without_pet = []
    for path, error in change.skipped.items():
        if isinstance(error, PhotoError):
            report.failure(path, error)
        else:
            without_pet.append(str(path))
    report.has_failed |= not change.added + change.unchanged
    lines = [f"{path}: Skipped. No cat or dog found." for path in without_pet]
    lines.append(
        f"Added {count(change.added, 'pet')} from {folder}; "
        f"{change.unchanged} unchanged, {change.removed} removed."
    )
    fields = {
        "catalog": str(folder),
        "added": change.added,
        "unchanged": change.unchanged,
        "removed": change.removed,
        "skipped": without_pet,
    }
    report.result(fields, "\n".join(lines))
