"""A photo's answer in small and large databases."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scaling.measuring import apart, memory_samples
from benchmarks.scaling.seeding import PHOTOS_OF_CAT, app_at, photo, seed
from core.app import App, open_app
from core.galleries.cache import MOST_CACHED_VECTORS
from core.galleries.corrections import Claim
from core.images.photos import to_jpeg
from core.permissions import HOST
from core.recognition.vision import Vision
from core.storage.engines.urls import backend_at
from models.manifest import SHIPPED, ModelFolder
from tests.photos import chelsea

ANSWERS = 30


async def seed_at(url: str, keys: list[str], cats_each: int) -> None:
    async with app_at(url) as app:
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
            await answer(label, "first of a command", app, 0)
            async with open_app(app.database.backend, vision) as server:
                await server.naming.preload()
                await answer(label, "first of a server that has settled", server, 1)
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
    async with app_at(url) as app:
        await app.naming.who("warm-up", chelsea())
        with memory_samples() as megabytes:
            for key in keys:
                await app.naming.rosters.get(key)
    return max(megabytes) - megabytes[0]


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
