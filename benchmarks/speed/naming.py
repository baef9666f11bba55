"""The time from a photo's bytes to its answer, one photo at a time."""

import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout
from dataclasses import replace
from functools import partial

import aiohttp
from PIL import Image

from benchmarks.speed.bench import Bench
from benchmarks.speed.samples import GALLERY, enlarged
from benchmarks.speed.servers import running, running_bots
from benchmarks.speed.timing import Contender, Goal, Times, in_turns, print_times, timed
from bot.cli.commands import naming
from bot.cli.commands.running import Report
from core.images.photos import decode

CORE = "whichcat, core"
# Not those of the load, since a fake that starts again repeats its message ids.
CHATS = range(101, 106)
PHONE_PHOTOS, PHONE_PIXELS = 20, 12_000_000


async def against_baselines(bench: Bench) -> list[Goal]:
    return _goals_of_core(await _compare(bench, await _baselines(bench), {}))


async def through_doors(bench: Bench) -> list[Goal]:
    async with _doors(bench) as doors:
        return _goals_of_doors(await _compare(bench, {}, doors))


async def side_by_side(bench: Bench) -> list[Goal]:
    async with _doors(bench) as doors:
        results = await _compare(bench, await _baselines(bench), doors)
    return _goals_of_core(results) + _goals_of_doors(results)


async def twelve_megapixels(bench: Bench) -> list[Goal]:
    photos = bench.samples.questions[:PHONE_PHOTOS]
    larger = {photo: _from_phone(photo) for photo in photos}

    async def decoded(photo: bytes) -> None:
        decode(photo)

    def of_larger(contender: Contender) -> Contender:
        return lambda turn: contender([larger[photo] for photo in turn])

    contenders = {
        "1280 px": bench.core,
        "12 megapixels": of_larger(bench.core),
        "Decoding 12 megapixels at reduced size": of_larger(timed(decoded)),
    }
    results = await in_turns(contenders, photos * 2, photos[:3])
    print_times("The same photos at two sizes", results)
    usual, large, decoding = (times.median for times in results.values())
    return [Goal("A 12 megapixel photo, ms", large, most=usual + decoding)]


async def _compare(
    bench: Bench, baselines: dict[str, Contender], doors: dict[str, Contender]
) -> dict[str, Times]:
    contenders = baselines | {CORE: bench.core} | doors
    results = await in_turns(contenders, bench.samples.questions, bench.warm_up)
    print_times("A 1280 px photo", results)
    return results


async def _baselines(bench: Bench) -> dict[str, Contender]:
    baselines = await bench.baselines()
    settings = [
        in_torch := await baselines.best_published(bench.warm_up[:5]),
        replace(in_torch, is_channels_last=True),
        await baselines.best_assembled(bench.warm_up),
    ]
    return {str(setting): partial(baselines.times, setting) for setting in settings}


@asynccontextmanager
async def _doors(bench: Bench) -> AsyncIterator[dict[str, Contender]]:
    await bench.fill_chats(CHATS)
    photos = bench.warm_up + bench.samples.questions
    paths = dict(zip(photos, bench.saved("questions", photos), strict=True))
    report = Report(as_json=True)

    async def command(photo: bytes) -> None:
        with redirect_stdout(io.StringIO()):
            await naming.who(bench.app, report, GALLERY, [paths[photo]])

    async with (
        running_bots(bench.database, **bench.settings) as (bots, platforms),
        running(bench.database, ["http://"], **bench.settings) as page,
        aiohttp.ClientSession() as session,
    ):
        yield {
            "whichcat, command line": timed(command),
            **{f"whichcat, {name}": bots.through(door, CHATS) for name, door in platforms.items()},
            "whichcat, page": page.through_page(session),
        }


def _goals_of_core(results: dict[str, Times]) -> list[Goal]:
    published, _, assembled, core, *_ = results.values()
    return [
        Goal("Times as fast as the first baseline", published.median / core.median, least=6),
        Goal("Times as fast as the second baseline", assembled.median / core.median, least=4),
        Goal("95th percentile, ms", core.slow, most=assembled.median),
    ]


def _goals_of_doors(results: dict[str, Times]) -> list[Goal]:
    names, core = list(results), results[CORE].median
    return [
        Goal(f"{name}, ms beyond the core", results[name].median - core, most=20)
        for name in names[names.index(CORE) + 1 :]
    ]


def _from_phone(photo: bytes) -> bytes:
    image = Image.open(io.BytesIO(photo))
    growth = (PHONE_PIXELS / image.width / image.height) ** 0.5
    return enlarged(image, round(growth * max(image.size)))
