"""The commands that import a folder or a zip, and export a gallery."""

import zipfile
from contextlib import nullcontext
from pathlib import Path

from bot.chat.wording.errors import explain
from bot.cli.commands.galleries import report_registration
from bot.cli.report import Report, count
from bot.cli.saving import replacing
from core.app import App
from core.entities import Change, Kind
from core.errors import NothingToExportError, NothingToImportError, SetupError, WhichcatError
from core.permissions import HOST
from core.transfer.backup import is_backup
from core.transfer.importing import plan_import
from core.transfer.manifest import MANIFEST, MARKER
from core.transfer.sources import files_of_folder, files_of_zip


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
    with replacing(target, "an export", _is_export) as draft, draft.open("wb") as file:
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
