"""Results on standard output; progress and remarks on standard error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot import shapes
from bot.chat.wording.errors import explain
from core.errors import WhichcatError
from core.progress import Item

NO_FACE = "No face found."
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def about(photo: str | Path, text: str) -> str:
    """A file's name may hold line breaks and terminal codes, which are spelt out."""
    name = CONTROLS.sub(lambda found: repr(found[0])[1:-1], str(photo))
    return f"{name}: {text}".rstrip()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def no_cats_in(gallery: str) -> str:
    return f"The gallery {gallery} has no cats. Add one: whichcat register NAME PHOTO..."


class Report:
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

    def remark(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def track(self, items: Sequence[Item], label: str, /) -> Iterable[Item]:
        task = self.progress.add_task(label, total=len(items), visible=len(items) > 1)
        try:
            yield from self.progress.track(items, task_id=task)
        finally:
            self.progress.remove_task(task)
