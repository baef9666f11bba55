"""Times storage's jobs at two sizes, and a photo's answer in small and large databases.

    python -m benchmarks.scaling [--times N] [--postgres]

Each job runs in a new process on a new database, after the networks have loaded. Photos are views
of scikit-image's cat. Seeded cats have random vectors, which cost the same as real ones.
"""

import argparse
import asyncio
import hashlib
import io
import multiprocessing
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack, contextmanager, nullcontext, redirect_stderr, redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from sqlalchemy import insert

from bot.cli.commands import backups, catalogues, transfer
from bot.cli.report import Report
from core.app import App, open_app
from core.corrections import Claim
from core.gallery_cache import MOST_CACHED_VECTORS
from core.permissions import HOST
from core.photos import to_jpeg
from core.storage.changes import Change, Kind
from core.storage.edit import editing
from core.storage.galleries import find_heads
from core.storage.pictures import STORED_FLOAT
from core.storage.tables import cats, galleries, heads, pictures, vectors
from core.storage.urls import backend_at
from core.vision import Vision
from models.manifest import SHIPPED, ModelFolder
from models.metric import unit
from tests import postgres
from tests.photos import chelsea, chelsea_image, encoded

PHOTOS_OF_CAT = 3
ANSWERS = 30
Job = Callable[[], Awaitable[object]]


def photo(number: int) -> bytes:
    image = chelsea_image()
    corner = number % 40, number // 40 % 40
    return encoded(image.crop((*corner, image.width - number // 1600, image.height)))


async def seed(app: App, keys: list[str], cats_each: int, *, real_pictures: bool = False) -> None:
    """Straight into the tables of an empty database, which is many times quicker."""
    sight = app.vision.look(chelsea())
    portrait = to_jpeg(sight.portrait(sight.cats()[0])) if real_pictures else b""
    dice, width = np.random.default_rng(0), app.vision.metric.background.shape[1]
    space = {"purpose": "naming", "model": app.vision.model.embedder_id}
    rows, cat_ids, head_ids = defaultdict(list), count(1), count(1)
    for gallery, key in enumerate(keys, 1):
        rows[galleries].append({"id": gallery, "key": key, "revision": 1})
        for cat in (next(cat_ids) for _ in range(cats_each)):
            name = {"name": f"cat {cat}", "name_key": f"cat {cat}"}
            rows[cats].append({"id": cat, "gallery_id": gallery, "revision": 1, **name})
            look = dice.normal(size=width) + dice.normal(size=(PHOTOS_OF_CAT, width)) / 2
            for vector in unit(look).astype(STORED_FLOAT):
                head = next(head_ids)
                # Decoders ignore what follows a JPEG's end.
                jpeg = portrait + b"%d" % head
                digest = hashlib.sha256(jpeg).hexdigest()
                rows[pictures].append({"id": head, "jpeg": jpeg})
                rows[vectors].append({"picture_id": head, "numbers": vector.tobytes(), **space})
                rows[heads].append(
                    {"picture_id": head, "gallery_id": gallery, "cat_id": cat, "digest": digest}
                )
    async with app.database.writing() as connection:
        for table, its_rows in rows.items():
            await connection.execute(insert(table), its_rows)
            if (column := table.autoincrement_column) is not None:
                await app.database.backend.number_after(connection, column, len(its_rows))
        if connection.dialect.name == "postgresql":
            # As the server soon would by itself.
            await connection.exec_driver_sql("ANALYZE")


async def make_folder(_app: App, folder: Path, size: int) -> None:
    for number in range(size * PHOTOS_OF_CAT):
        (cat := folder / "photos" / f"cat {number // PHOTOS_OF_CAT}").mkdir(
            parents=True, exist_ok=True
        )
        (cat / f"{number}.jpg").write_bytes(photo(number))


async def make_gallery(app: App, _folder: Path, size: int) -> None:
    await seed(app, ["local"], size, real_pictures=True)


async def make_zips(app: App, folder: Path, size: int) -> None:
    await make_gallery(app, folder, size)
    await transfer.export(app, Report(True), "local", folder / "one.zip")
    await backups.save(app, Report(True), folder / "all.zip")
    await app.keeper.erase_gallery("local", HOST)


async def make_import_to_undo(app: App, _folder: Path, size: int) -> None:
    await seed(app, ["local"], size)
    photos = {cat: await app.keeper.heads(cat) for cat in await app.keeper.all_cats("local")}
    async with editing(app.database, Change("local", HOST, Kind.FORGET)) as edit:
        for cat in photos:
            await edit.forget(cat)
    async with editing(app.database, Change("local", HOST, Kind.IMPORT)) as edit:
        for cat, head_ids in photos.items():
            for head in await find_heads(edit.connection, "local", head_ids):
                await edit.give(head, cat)


async def undo(app: App, _report: Report, _folder: Path) -> None:
    await app.history.undo("local", HOST, "undo")


# The cats at size 1, what prepares the job, and the job.
JOBS = {
    "import a folder": (
        6,
        make_folder,
        lambda app, report, at: transfer.import_cats(app, report, "local", at / "photos", True),
    ),
    "import an export": (
        6,
        make_zips,
        lambda app, report, at: transfer.import_cats(app, report, "local", at / "one.zip", False),
    ),
    "build a catalogue": (
        6,
        make_folder,
        lambda app, report, at: catalogues.add(app, report, at / "photos"),
    ),
    "export": (
        200,
        make_gallery,
        lambda app, report, at: transfer.export(app, report, "local", at / "one.zip"),
    ),
    "export --all": (
        200,
        make_gallery,
        lambda app, report, at: backups.save(app, report, at / "all.zip"),
    ),
    "import --all": (
        200,
        make_zips,
        lambda app, report, at: backups.restore(app, report, at / "all.zip"),
    ),
    "undo an import": (100, make_import_to_undo, undo),
}


@contextmanager
def memory_samples() -> Iterator[list[float]]:
    """Resident megabytes. The system's own peak would count the loading of the networks."""
    samples, done, process = [], threading.Event(), psutil.Process()

    def sample() -> None:
        samples.append(process.memory_info().rss / 1e6)
        while not done.wait(0.02):
            samples.append(process.memory_info().rss / 1e6)

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()


async def prepare(name: str, url: str, folder: Path, size: int) -> None:
    async with open_app(backend_at(url), Vision(ModelFolder.open(SHIPPED))) as app:
        await JOBS[name][1](app, folder, size)


async def time_job(name: str, url: str, folder: Path) -> tuple[float, float]:
    async with open_app(backend_at(url), Vision(ModelFolder.open(SHIPPED))) as app:
        await app.lookalikes.of_main_face("warm-up", chelsea(), 1)
        await app.naming.who("warm-up", chelsea())
        report, start = Report(True), time.perf_counter()
        with memory_samples() as megabytes:
            await JOBS[name][2](app, report, folder)
        seconds = time.perf_counter() - start
    assert not report.has_failed
    return seconds, max(megabytes)


async def seed_at(url: str, keys: list[str], cats_each: int) -> None:
    async with open_app(backend_at(url), Vision(ModelFolder.open(SHIPPED))) as app:
        await seed(app, keys, cats_each)


async def time_answers(urls: dict[str, str]) -> dict[str, dict[str, float]]:
    """Milliseconds to name a photo and record it, as in a chat. The databases take turns."""
    vision, times = Vision(ModelFolder.open(SHIPPED)), defaultdict(lambda: defaultdict(list))

    async def answer(label: str, case: str, app: App, number: int) -> int:
        file, start = photo(number), time.perf_counter()
        (seen,) = await app.sightings.record("0", await app.naming.who("0", file), "someone")
        times[case][label].append(1000 * (time.perf_counter() - start))
        return seen.head

    async with AsyncExitStack() as stack:
        apps = {
            label: await stack.enter_async_context(open_app(backend_at(url), vision))
            for label, url in urls.items()
        }
        vision.embed_stored(to_jpeg(vision.look(chelsea()).photo.pixels))
        for label, app in apps.items():
            await answer(label, "first since the start", app, 0)
        for number in range(1, ANSWERS + 1):
            for label, app in apps.items():
                head = await answer(label, "usual", app, 2 * number)
                change = await app.corrections.claim("0", HOST, Claim(head, "cat 1"))
                await app.history.undo("0", HOST, str(change.change))
                await answer(label, "just after a change", app, 2 * number + 1)
    return {
        case: {label: statistics.median(each) for label, each in by_label.items()}
        for case, by_label in times.items()
    }


async def cache_megabytes(url: str, keys: list[str]) -> float:
    async with open_app(backend_at(url), Vision(ModelFolder.open(SHIPPED))) as app:
        await app.naming.who("warm-up", chelsea())
        with memory_samples() as megabytes:
            for key in keys:
                await app.naming.rosters.get(key)
    return max(megabytes) - megabytes[0]


def quietly(job: Job) -> object:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return asyncio.run(job())


def apart(job: Callable[..., Awaitable[object]], *arguments: object) -> object:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(quietly, partial(job, *arguments)).result()


def report_jobs(new_url: Callable[[Path], str], names: list[str], times: float) -> None:
    print("| Job | Photos | Seconds | Ratio | Peak MB |\n| --- | --- | --- | --- | --- |")
    for name in names:
        sizes, results = [round(JOBS[name][0] * times) * tenfold for tenfold in (1, 10)], []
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


def report_answers(new_url: Callable[[Path], str]) -> None:
    shapes = {"10 cats": (1, 10), "5,000 cats": (1, 5000), "10,000 galleries of 10": (10_000, 10)}
    with TemporaryDirectory() as folder:
        urls, memory = {}, []
        for label, (galleries_held, cats_each) in shapes.items():
            urls[label], keys = new_url(Path(folder, label)), list(map(str, range(galleries_held)))
            apart(seed_at, urls[label], keys, cats_each)
            overflowing = 2 * MOST_CACHED_VECTORS // (cats_each * PHOTOS_OF_CAT)
            memory.append(apart(cache_megabytes, urls[label], keys[:overflowing]))
        print(f"\n| A photo's answer | {' | '.join(shapes)} |\n|{' --- |' * 4}")
        for case, medians in apart(time_answers, urls).items():
            cells = [f"{ms:.0f} ms ({ms / medians['10 cats'] - 1:+.0%})" for ms in medians.values()]
            print(f"| {case} | {' | '.join(cells)} |")
        print(f"| peak of the filled cache | {' | '.join(f'{mb:.0f} MB' for mb in memory)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--times", type=float, default=1, help="multiplies the jobs' sizes")
    parser.add_argument("--postgres", action="store_true", help="use a server, not SQLite")
    parser.add_argument("--only", choices=[*JOBS, "answers"], action="append")
    options = parser.parse_args()
    wanted = options.only or [*JOBS, "answers"]
    with postgres.running() if options.postgres else nullcontext() as server:

        def new_url(folder: Path) -> str:
            return server.new_url() if server else f"sqlite:///{folder}/whichcat.sqlite3"

        if jobs := [name for name in wanted if name in JOBS]:
            report_jobs(new_url, jobs, options.times)
        if "answers" in wanted:
            report_answers(new_url)


if __name__ == "__main__":
    main()
