"""The commands that import and export: one gallery, or the whole database."""

import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.chat.wording.errors import explain
from bot.chat.wording.results import why_skipped
from bot.cli.commands.galleries import report_registration
from bot.cli.report import Report, count
from core.app import App
from core.entities import Change, Kind, Totals
from core.errors import NothingToExportError, NothingToImportError, SetupError, WhichcatError
from core.galleries.registration import Registration
from core.permissions import HOST
from core.transfer.backup import is_backup
from core.transfer.importing import plan_import
from core.transfer.manifest import MANIFEST, MARKER
from core.transfer.sources import files_of_folder, files_of_zip

MERGED = (
    "The database was in use already, so the backup was added to it. The backup's undo history, "
    "buttons and heads without a cat were left out: only an empty database takes those."
)


async def import_cats(app: App, report: Report, gallery: str, source: Path, force: bool) -> None:
    if is_backup(source):
        raise SetupError(f"{source} is a backup of every gallery. To restore it, add --all.")
    is_zip = not source.is_dir()
    with files_of_zip(source) if is_zip else nullcontext(files_of_folder(source)) as files:
        try:
            plan = await plan_import(files, is_zip=is_zip)
        except NothingToImportError as error:
            raise SetupError(f"{source}: {explain(error)}") from error
        change = Change(gallery, HOST, Kind.IMPORT)
        async for batch, result in app.importer.run(plan, change, force=force):
            paths = [source / path for path in batch.paths]
            if not isinstance(result, WhichcatError):
                report_registration(report, paths, result, can_force=not batch.saved)
            elif batch.name:
                report.failure(source / batch.name, result, "folder")
            else:
                report.skip(paths[0], result)
    report.remark(
        f"The gallery {gallery} has {count(len(await app.galleries.cats(gallery)), 'cat')}."
    )


async def export(app: App, report: Report, gallery: str, target: Path) -> None:
    try:
        (part,) = await app.exporter.plan(gallery)
    except NothingToExportError as error:
        raise SetupError(f"The gallery {gallery} has no cats, so nothing was written.") from error
    with _replacing(target, "an export", _is_export) as draft, draft.open("wb") as file:
        await app.exporter.write(part, file)
    cats = len(part.shares)
    report.result(
        {"zip": str(target), "gallery": gallery, "cats": cats, "photos": part.photos},
        f"Saved {count(part.photos, 'photo')} of {count(cats, 'cat')} "
        f"from the gallery {gallery} to {target}.",
    )


def _is_export(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive, archive.open(MANIFEST) as manifest:
            return MARKER in manifest.read(100)
    except (zipfile.BadZipFile, KeyError):
        return False


async def back_up(app: App, report: Report, target: Path) -> None:
    with _replacing(target, "a backup", is_backup) as draft:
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


@contextmanager
def _replacing(target: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> Iterator[Path]:
    """Gives a draft, which becomes the target. Only a file of the same kind is replaced."""
    try:
        if target.exists() and target.stat().st_size and not is_of_kind(target):
            raise SetupError(f"{target} exists and is not {kind}. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".whichcat-") as folder:
            yield (draft := Path(folder, target.name))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"{target} can't be written: {error.strerror}.") from error
