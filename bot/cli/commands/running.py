"""What every command runs inside: the app that it needs, its report and its exit status."""

import asyncio
import io
import json
import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVarTuple

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot import logs, shapes
from bot.chat.wording.errors import explain
from bot.settings import Settings
from core.app import App, open_app
from core.errors import SetupError, StorageError, WhichcatError
from core.progress import Item
from core.recognition.vision import Vision
from models.manifest import BrokenModelError, ModelFolder

NO_FACE = "No face found."
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
Arguments = TypeVarTuple("Arguments")


def about(photo: str | Path, text: str) -> str:
    """A file's name may hold line breaks and terminal codes, which are spelt out."""
    name = CONTROLS.sub(lambda found: repr(found[0])[1:-1], str(photo))
    return f"{name}: {text}".rstrip()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def no_cats_in(gallery: str) -> str:
    return f"The gallery {gallery} has no cats. Add one: whichcat register NAME PHOTO..."


class Report:
    """Results on standard output; progress and remarks on standard error."""

    def __init__(self, as_json: bool) -> None:
        self.has_failed = False
        self._as_json = as_json
        console = Console(stderr=True, soft_wrap=True)
        self.progress = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            # Redirected lines come out on standard error, which suits only a shared terminal.
            redirect_stdout=sys.stdout.isatty(),
        )

    def result(self, fields: dict[str, object], text: str) -> None:
        print(json.dumps(fields) if self._as_json else text, flush=True)

    def failure(self, path: str | Path, error: WhichcatError, key: str = "photo") -> None:
        self.has_failed = True
        self.result({key: str(path), **shapes.error(error)}, about(path, explain(error)))

    def skip(self, photo: Path, error: WhichcatError) -> None:
        self.remark(about(photo, f"Skipped. {explain(error)}"))

    def remark(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def track(self, items: Sequence[Item], label: str, /) -> Iterable[Item]:
        task = self.progress.add_task(label, total=len(items), visible=len(items) > 1)
        try:
            yield from self.progress.track(items, task_id=task)
        finally:
            self.progress.remove_task(task)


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
