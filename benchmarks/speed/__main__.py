"""python -m benchmarks.speed DATA [PART...] prints Markdown tables of times, and the goals."""

import argparse
import asyncio
import os
import platform
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import naming
from benchmarks.speed.bench import Bench
from benchmarks.speed.samples import Samples
from benchmarks.speed.timing import print_table
from bot.cli.running import open_vision
from bot.settings import Settings
from core.app import open_app
from core.storage.sqlite import SqliteFile
from models.cpus import usable_cpus

PARTS = {"baselines": naming.against_baselines}


async def run(data: Path, parts: list[str], photos: int) -> None:
    samples = Samples.read(data.resolve(), photos)
    vision = open_vision(Settings.load())
    print(f"{usable_cpus()} CPUs, {platform.machine()}, load {os.getloadavg()[0]:.1f} at the start")
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        app = await stack.enter_async_context(
            open_app(SqliteFile(folder / "whichcat.sqlite3"), vision)
        )
        await samples.register(app)
        bench = Bench(samples, app, folder, stack)
        goals = [goal for part in parts for goal in await PARTS[part](bench)]
    if goals:
        print_table(["Measure", "Found", "Goal", ""], [goal.row for goal in goals])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds identity/test-households")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}. Default: all")
    parser.add_argument("--photos", type=int, default=100, help="how many photos are asked about")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(unknown)}")
    asyncio.run(run(arguments.data, arguments.parts or list(PARTS), arguments.photos))


if __name__ == "__main__":
    main()
