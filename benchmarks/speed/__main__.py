"""python -m benchmarks.speed DATA [PART...] prints Markdown tables of times, and the goals."""

import argparse
import asyncio
import os
import platform
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import commands, features, load, naming
from benchmarks.speed.bench import DATABASE, Bench
from benchmarks.speed.samples import GALLERY, Samples
from benchmarks.speed.timing import print_table
from bot.cli.commands.running import open_vision
from bot.settings import Settings
from core.app import open_app
from core.storage.engines.sqlite import SqliteFile
from models.host import usable_cpus

WHOLE_RUN = {
    "naming": naming.side_by_side,
    "large": naming.twelve_megapixels,
    "load": load.fifty_chats,
    "memory": load.memory,
    "small-host": load.small_host,
    "start": commands.cold_start,
    "features": features.features,
    "commands": commands.whole_commands,
}
# The halves of "naming".
PARTS = WHOLE_RUN | {"baselines": naming.against_baselines, "doors": naming.through_doors}
# The page has one user, who may send 120 photos a minute, those of the warm-up included.
MOST_PHOTOS = 110


async def run(data: Path, parts: list[str], photos: int) -> None:
    samples = Samples.read(data.resolve(), photos)
    vision = open_vision(Settings.load())
    print(f"{usable_cpus()} CPUs, {platform.machine()}, load {os.getloadavg()[0]:.1f} at the start")
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        app = await stack.enter_async_context(open_app(SqliteFile(folder / DATABASE), vision))
        bench = Bench(samples, app, folder, stack)
        await bench.fill([GALLERY])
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
    if not 1 <= arguments.photos <= MOST_PHOTOS:
        parser.error(f"--photos must be from 1 to {MOST_PHOTOS}")
    asyncio.run(run(arguments.data, arguments.parts or list(WHOLE_RUN), arguments.photos))


if __name__ == "__main__":
    main()
