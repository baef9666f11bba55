"""The commands that register a cat and list a gallery."""

from collections.abc import Sequence
from pathlib import Path

from bot import shapes
from bot.chat.wording.results import summary, why_skipped
from bot.cli.report import Report, about, count, no_cats_in
from core.app import App
from core.errors import PhotoError, SetupError
from core.galleries.registration import AlreadyThere, Doubted, Registration
from core.images.files import photos_in, source_of
from core.names import name_key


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
    report_registration(report, paths, result)


async def cats(app: App, report: Report, gallery: str) -> None:
    registered = await app.galleries.cats(gallery)
    for cat in registered:
        report.result(shapes.cat(cat), f"{cat.name}: {count(cat.photos, 'photo')}")
    if not registered:
        report.remark(no_cats_in(gallery))


def report_registration(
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
