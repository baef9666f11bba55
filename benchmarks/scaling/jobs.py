"""Each long job, at one size and at ten times that."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.scaling.measuring import apart, memory_samples, quietly
from benchmarks.scaling.seeding import PHOTOS_OF_CAT, app_at, photo, seed
from bot.cli.commands import catalogues, galleries
from bot.cli.commands.running import Report
from core.app import App
from core.entities import Change, Kind
from core.permissions import HOST
from core.storage.edit import editing
from core.storage.galleries import find_heads
from tests.photos import chelsea


class Job(NamedTuple):
    cats: int
    """At the smaller size."""
    prepare: Callable[[App, Path, int], Awaitable[None]]
    run: Callable[[App, Report, Path], Awaitable[None]]


async def make_folder(_app: App, folder: Path, size: int) -> None:
    for number in range(size * PHOTOS_OF_CAT):
        cat = folder / "photos" / f"cat {number // PHOTOS_OF_CAT}"
        cat.mkdir(parents=True, exist_ok=True)
        (cat / f"{number}.jpg").write_bytes(photo(number))


async def make_gallery(app: App, _folder: Path, size: int) -> None:
    await seed(app, ["local"], size, real_pictures=True)


async def make_zips(app: App, folder: Path, size: int) -> None:
    await make_gallery(app, folder, size)
    await galleries.export(app, Report(True), "local", folder / "one.zip")
    await galleries.back_up(app, Report(True), folder / "all.zip")
    await app.galleries.erase_gallery("local", HOST)


async def make_import_to_undo(app: App, _folder: Path, size: int) -> None:
    await seed(app, ["local"], size)
    photos = {cat: await app.galleries.heads(cat) for cat in await app.galleries.all_cats("local")}
    async with editing(app.database, Change("local", HOST, Kind.FORGET)) as edit:
        for cat in photos:
            await edit.forget(cat)
    async with editing(app.database, Change("local", HOST, Kind.IMPORT)) as edit:
        for cat, head_ids in photos.items():
            for head in await find_heads(edit.connection, "local", head_ids):
                await edit.give(head, cat)


async def undo(app: App, _report: Report, _folder: Path) -> None:
    await app.history.undo("local", HOST, "undo")


JOBS = {
    "import a folder": Job(
        6,
        make_folder,
        lambda app, report, at: galleries.import_cats(app, report, "local", at / "photos", True),
    ),
    "import an export": Job(
        6,
        make_zips,
        lambda app, report, at: galleries.import_cats(app, report, "local", at / "one.zip", False),
    ),
    "build a catalogue": Job(
        6,
        make_folder,
        lambda app, report, at: catalogues.add(app, report, at / "photos"),
    ),
    "export": Job(
        200,
        make_gallery,
        lambda app, report, at: galleries.export(app, report, "local", at / "one.zip"),
    ),
    "export --all": Job(
        200,
        make_gallery,
        lambda app, report, at: galleries.back_up(app, report, at / "all.zip"),
    ),
    "import --all": Job(
        200,
        make_zips,
        lambda app, report, at: galleries.restore(app, report, at / "all.zip"),
    ),
    "undo an import": Job(100, make_import_to_undo, undo),
}


async def prepare(name: str, url: str, folder: Path, size: int) -> None:
    async with app_at(url) as app:
        await JOBS[name].prepare(app, folder, size)


async def time_job(name: str, url: str, folder: Path) -> tuple[float, float]:
    async with app_at(url) as app:
        await app.lookalikes.of_main_face("warm-up", chelsea(), 1)
        await app.naming.who("warm-up", chelsea())
        report, start = Report(True), time.perf_counter()
        with memory_samples() as megabytes:
            await JOBS[name].run(app, report, folder)
        seconds = time.perf_counter() - start
    assert not report.has_failed
    return seconds, max(megabytes)


def report_jobs(new_url: Callable[[Path], str], names: list[str], times: float) -> None:
    print("| Job | Photos | Seconds | Ratio | Peak MB |\n| --- | --- | --- | --- | --- |")
    for name in names:
        sizes, results = [round(JOBS[name].cats * times) * tenfold for tenfold in (1, 10)], []
        for size in sizes:
            with TemporaryDirectory() as folder:
                url = new_url(Path(folder))
                quietly(partial(prepare, name, url, Path(folder), size))
                results.append(apart(time_job, name, url, Path(folder)))
        (small, small_peak), (large, large_peak) = results
        print(
            f"| {name} | {sizes[0] * PHOTOS_OF_CAT}, {sizes[1] * PHOTOS_OF_CAT} "
            f"| {small:.2f}, {large:.2f} | {large / small:.1f} "
            f"| {small_peak:.0f}, {large_peak:.0f} |",
            flush=True,
        )
