"""The commands that fill, list and save galleries: one, or the whole database."""

import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bot import shapes
from bot.chat.wording.errors import explain
from bot.chat.wording.results import summary, why_skipped
from bot.cli.commands.running import Report, about, count, no_cats_in
from core.app import App
from core.entities import Change, Kind, Totals
from core.errors import (
    NothingToExportError,
    NothingToImportError,
    PhotoError,
    SetupError,
    WhichcatError,
)
from core.galleries.registration import AlreadyThere, Doubted, Registration
from core.images.files import photos_in, source_of
from core.names import name_key
from core.permissions import HOST
from core.transfer.backup import is_backup
from core.transfer.importing import plan_import
from core.transfer.manifest import MANIFEST, MARKER
from core.transfer.sources import files_of_folder, files_of_zip

MERGED = (
    "The database was in use already, so the backup was added to it. The backup's undo history, "
    "buttons and heads without a cat were left out: only an empty database takes those."
)


async def register(
    app: App, report: Report, gallery: str, name: str, photos: list[str], force: bool
) -> None:
    if not name_key(name):
        raise SetupError("The cat needs a name: whichcat register NAME PHOTO...")
    paths = [
        found
        for path in map(Path, photos)
        for found in (photos_in(path) if path.is_dir() else [path])
    ]
    sources = map(source_of, report.track(paths, "Registering"))
    result = await app.registry.register(gallery, name, sources, force=force)
    _report_registration(report, paths, result)


async def cats(app: App, report: Report, gallery: str) -> None:
    registered = await app.galleries.cats(gallery)
    for cat in registered:
        report.result(shapes.cat(cat), f"{cat.name}: {count(cat.photos, 'photo')}")
    if not registered:
        report.remark(no_cats_in(gallery))


def _report_registration(
    report: Report, paths: Sequence[Path], result: Registration, *, can_force: bool = True
) -> None:
    skipped = {}
    for path, outcome in zip(paths, result.outcomes, strict=True):
        if isinstance(outcome, PhotoError):
            report.failure(path, outcome)
        elif reason := why_skipped(outcome, result.name):
            force_helps = can_force and isinstance(outcome, Doubted)
            skipped[str(path)] = f"{reason} --force stores it anyway." if force_helps else reason

    has_any = bool(result.added) or AlreadyThere() in result.outcomes
    report.has_failed |= not has_any
    lines = [about(path, f"Skipped. {reason}") for path, reason in skipped.items()]
    lines.append(summary(result) if has_any else f"No photo of {result.name} was stored.")
    report.result(shapes.registration(result, skipped), "\n".join(lines))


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
                _report_registration(report, paths, result, can_force=not batch.saved)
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
