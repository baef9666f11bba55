"""The commands that manage look-alike catalogues."""

from datetime import datetime
from pathlib import Path

from bot.chat.wording.results import HOW_TO_ADD_PETS
from bot.cli.commands.running import Report, about, count
from bot.settings import Settings
from bot.upkeep import adoptable_pets
from core.app import App
from core.errors import SetupError
from core.lookalikes.catalogues import oxford
from core.lookalikes.catalogues.folder import Folder
from core.lookalikes.catalogues.rescuegroups import Search
from core.lookalikes.catalogues.source import Source


async def add(app: App, report: Report, folder: Path) -> None:
    await _update(app, report, Folder(folder))


async def fetch_oxford(app: App, report: Report, limit: int | None) -> None:
    await _update(app, report, oxford.Oxford(limit))
    report.remark(f"The download is kept in {oxford.archive_file()}, and is safe to delete.")


async def fetch_rescuegroups(
    app: App, report: Report, near: str, miles: int, limit: int | None
) -> None:
    search = Search(near=near, miles=miles, limit=limit)
    await _update(app, report, adoptable_pets(Settings.load(), search))


async def show(app: App, report: Report) -> None:
    catalogues = await app.catalogues.all()
    for catalogue in catalogues:
        origin, updated = catalogue.origin, None
        state = "unfinished: repeat its command to go on"
        if catalogue.updated_at:
            moment = datetime.fromtimestamp(catalogue.updated_at).astimezone()
            updated = moment.isoformat(timespec="seconds")
            state = f"updated {moment:%Y-%m-%d %H:%M}"
        options = [f"{option} {value}" for option, value in origin.options.items() if value]
        facts = ", ".join([count(catalogue.pets, "pet"), *options, state])
        fields = {"pets": catalogue.pets, "updated": updated, "credit": origin.credit}
        report.result(
            {"catalog": origin.name, **fields, **origin.options},
            "\n  ".join(filter(None, [f"{origin.name}: {facts}", origin.credit])),
        )
    if not catalogues:
        report.remark(f"There are no catalogues. Add one with: {HOW_TO_ADD_PETS}")


async def remove(app: App, report: Report, typed: str) -> None:
    pets = {catalogue.origin.name: catalogue.pets for catalogue in await app.catalogues.all()}
    name = typed if typed in pets else Folder(Path(typed)).origin.name
    if name not in pets:
        raise SetupError(f"There is no catalogue {typed}. See: whichcat catalog list")
    await app.catalogues.remove(name)
    if name == oxford.NAME:
        oxford.archive_file().unlink(missing_ok=True)
    text = f"Removed {name}, with {count(pets[name], 'pet')}."
    report.result({"catalog": name, "removed": pets[name]}, text)


async def _update(app: App, report: Report, source: Source) -> None:
    tally, origin = await app.catalogues.update(source, report.track), source.origin
    for warning in tally.warnings:
        report.remark(warning)
    for where, error in tally.unreadable.items():
        report.failure(where, error)
    lines = [about(where, "Skipped. No cat or dog found.") for where in tally.without_pet]
    if tally.pets:
        lines.append(
            f"Added {count(tally.added, 'pet')} from {origin.name}; "
            f"{tally.unchanged} unchanged, {tally.removed} removed."
        )
    else:
        report.has_failed = True
        lines.append(f"No photo from {origin.name} shows a pet, so nothing was changed.")
    fields: dict[str, object] = {
        "catalog": origin.name,
        "added": tally.added,
        "unchanged": tally.unchanged,
        "removed": tally.removed,
        "skipped": tally.without_pet,
        "credit": origin.credit,
    }
    report.result(fields, "\n".join(filter(None, [*lines, origin.credit])))
