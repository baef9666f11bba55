"""Whole commands, each in a new process, start-up included."""

import asyncio
import os
import statistics
import sys

from benchmarks.speed.bench import Bench
from benchmarks.speed.timing import Goal, print_table, seconds_of

STARTS = 5


async def cold_start(bench: Bench) -> list[Goal]:
    (photo,) = bench.saved("cold", bench.samples.questions[:1])
    goals = []
    for name, arguments, most in (("who", ["who", photo], 1.5), ("--help", ["--help"], 0.3)):
        # An installed package has its bytecode, so a first run is allowed to write that.
        await _run(bench, *arguments)
        seconds = [await seconds_of(_run(bench, *arguments)) for _ in range(STARTS)]
        goals.append(Goal(f"{name} from a cold start, s", statistics.median(seconds), most=most))
    return goals


async def whole_commands(bench: Bench) -> list[Goal]:
    photos = bench.saved("many", bench.samples.questions)
    for name, its_photos in list(bench.samples.cats.items())[:3]:
        bench.saved(f"few/{name}", [*its_photos, bench.samples.questions[0]])
    households = bench.samples.data / "identity" / "test-households"
    commands = {
        f"who, {len(photos)} photos": ["who", *photos],
        f"lookalike, {len(photos)} photos": ["lookalike", *photos],
        "eval, 3 cats": ["eval", bench.folder / "few"],
        "eval, the test households": ["eval", households],
    }
    rows = [[name, await seconds_of(_run(bench, *words))] for name, words in commands.items()]
    print_table(["Command", "Seconds"], rows)
    return []


async def _run(bench: Bench, *arguments: object) -> None:
    settings = os.environ | bench.settings
    settings.pop("PYTHONDONTWRITEBYTECODE", None)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "bot.cli", *map(str, arguments)),
        env=settings | {"PYTHONPYCACHEPREFIX": str(bench.folder / "bytecode")},
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    _, complaint = await process.communicate()
    if process.returncode:
        raise RuntimeError(complaint.decode())
