"""Opens what a command needs, and turns its errors into a message and an exit status."""

import asyncio
import io
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVarTuple

import typer

from bot import logs
from bot.chat.wording.errors import explain
from bot.cli.report import Report
from bot.settings import Settings
from core.app import App, open_app
from core.errors import SetupError, StorageError, WhichcatError
from core.recognition.vision import Vision
from models.manifest import BrokenModelError, ModelFolder

Arguments = TypeVarTuple("Arguments")


@contextmanager
def reporting(as_json: bool) -> Iterator[Report]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a file name may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    report = Report(as_json)
    try:
        with report.progress:
            yield report
    except (SetupError, StorageError, BrokenModelError) as error:
        report.remark(str(error))
        raise typer.Exit(1) from error
    except WhichcatError as error:
        report.remark(explain(error))
        raise typer.Exit(1) from error
    if report.has_failed:
        raise typer.Exit(1)


def open_vision(settings: Settings) -> Vision:
    return Vision(ModelFolder.open(settings.whichcat_models.expanduser()))


def run(
    command: Callable[[App, Report, *Arguments], Awaitable[None]],
    as_json: bool,
    *arguments: *Arguments,
) -> None:
    async def with_app(settings: Settings, report: Report) -> None:
        async with open_app(settings.database, open_vision(settings), report.track) as app:
            await command(app, report, *arguments)

    with reporting(as_json) as report:
        asyncio.run(with_app(Settings.load(), report))


def run_server(port: int | None) -> None:
    # No other command needs the web server or the queue.
    from bot.serve import serve

    async def with_app(settings: Settings) -> bool:
        async with open_app(settings.database, open_vision(settings), logs.log_progress) as app:
            return await serve(app, settings, port)

    with reporting(as_json=False) as report:
        report.progress.stop()
        settings = Settings.load()
        settings.require_lasting_storage()
        logs.start_logging(settings.secrets)
        report.has_failed = not asyncio.run(with_app(settings))
