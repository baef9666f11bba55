"""Runs one scenario at full size and prints its figures. A broken promise raises.

python -m benchmarks.reliability kills|takeover|soak|flood [--postgres] [--size N]
"""

import argparse
import asyncio
import json
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.reliability import crashes, load
from benchmarks.reliability.stage import open_stage
from tests import postgres

SCENARIOS = {
    "kills": (crashes.kills, 200),
    "takeover": (crashes.takeover, 20),
    "soak": (load.soak, 10_000),
    "flood": (load.flood, 300),
}


async def run(scenario: str, size: int | None, database_url: str, folder: Path) -> None:
    play, full_size = SCENARIOS[scenario]
    async with open_stage(database_url, folder) as stage:
        print(json.dumps(await play(stage, size or full_size), indent=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("--postgres", action="store_true", help="takeover always uses it")
    parser.add_argument("--size", type=int, help="kills, chats or photos")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="whichcat-")))
        url = f"sqlite:///{folder / 'whichcat.sqlite3'}"
        if arguments.postgres or arguments.scenario == "takeover":
            url = stack.enter_context(postgres.running()).new_url()
        asyncio.run(run(arguments.scenario, arguments.size, url, folder))


if __name__ == "__main__":
    main()
