"""The commands that fill and list a gallery."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bot.chat.register import explain_doubt, summary
from bot.chat.wording import count, explain
from bot.cli.report import Report
from core.app import App
from core.errors import NameTooLongError, NoNameError, PhotoError, SetupError, WhichcatError
from core.files import photos_by_animal, photos_in, source_of
from core.names import name_key
from core.registration import AlreadyThere, Doubted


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
    await _register(app, report, gallery, name, paths, force)


async def import_folder(app: App, report: Report, gallery: str, folder: Path, force: bool) -> None:
    animals = photos_by_animal(folder)
    spellings = Counter(map(name_key, animals))
    for name in report.track(list(animals), "Importing cats"):
        if spellings[name_key(name)] > 1:
            problem = "Another folder's name would make the same cat. Rename it, or merge the two."
        else:
            try:
                await _register(app, report, gallery, name, animals[name], force)
                continue
            except (NoNameError, NameTooLongError) as error:
                problem = explain(error)
        report.has_failed = True
        report.result(
            {"folder": str(folder / name), "error": problem}, f"{folder / name}: {problem}"
        )
    report.remark(
        f"The gallery {gallery} has {count(len(await app.registry.cats(gallery)), 'cat')}."
    )


async def cats(app: App, report: Report, gallery: str) -> None:
    registered = await app.registry.cats(gallery)
    for cat in registered:
        report.result(
            {"name": cat.name, "photos": cat.photos}, f"{cat.name}: {count(cat.photos, 'photo')}"
        )
    if not registered:
        report.remark(
            f"The gallery {gallery} has no cats. Add one: whichcat register NAME PHOTO..."
        )


async def _register(
    app: App, report: Report, gallery: str, name: str, paths: Sequence[Path], force: bool
) -> None:
    photos = map(source_of, report.track(paths, "Registering"))
    result = await app.registry.register(gallery, name, photos, force=force)
    skipped = {}
    for path, outcome in zip(paths, result.outcomes, strict=True):
        if isinstance(outcome, PhotoError):
            report.failure(path, outcome)
        elif isinstance(outcome, WhichcatError):
            skipped[str(path)] = explain(outcome)
        elif isinstance(outcome, Doubted):
            skipped[str(path)] = (
                f"{explain_doubt(outcome.doubt, result.name)} --force stores it anyway."
            )

    has_any = bool(result.added) or AlreadyThere() in result.outcomes
    report.has_failed |= not has_any
    lines = [f"{path}: Skipped. {reason}" for path, reason in skipped.items()]
    lines.append(summary(result) if has_any else f"No photo of {result.name} was stored.")
    fields = {
        "name": result.name,
        "added": result.added,
        "photos": result.photos,
        "skipped": [{"photo": path, "reason": reason} for path, reason in skipped.items()],
    }
    report.result(fields, "\n".join(lines))
