"""Runs the whichcat command, in this process or in its own."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app

PATIENCE = 60


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def whichcat(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)


def saved(path, file):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(file)
    return str(path)


async def eventually(condition):
    async with asyncio.timeout(PATIENCE):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


class Process:
    def __init__(self, process, log):
        self.process = process
        self._log = log

    @property
    def output(self):
        return self._log.read_text()

    async def says(self, text):
        await eventually(lambda: text in self.output or self.process.returncode is not None)
        assert text in self.output

    async def status(self):
        return await asyncio.wait_for(self.process.wait(), PATIENCE)


@pytest.fixture
async def spawn(tmp_path_factory):
    started = []

    async def start(*arguments, program=(sys.executable, "-m", "bot.cli"), **environment):
        log = tmp_path_factory.mktemp("log") / "output"
        with log.open("w") as file:
            process = await asyncio.create_subprocess_exec(
                *(*program, *map(str, arguments)),
                env=os.environ | environment,
                stdout=file,
                stderr=file,
            )
        started.append(process)
        return Process(process, log)

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
            await process.wait()
