"""Fetches the starter set in the background, for a front end that can't wait for it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Sequence

from core.errors import SetupError
from core.lookalikes.catalogues.source import Source
from core.progress import Item, Track

STARTER_PETS = 1000
STARTER_COMMAND = f"whichcat catalog fetch oxford --limit {STARTER_PETS}"

log = logging.getLogger(__name__)


class Starter:
    def __init__(self, update: Callable[[Source, Track], Awaitable[object]]) -> None:
        self._update = update
        self._task: asyncio.Task[None] | None = None
        self.stage, self.share = "", 0.0
        self.failure: str | None = None

    @property
    def is_running(self) -> bool:
        return bool(self._task and not self._task.done())

    def start(self) -> None:
        if not self.is_running:
            self.stage, self.failure = "", None
            self._task = asyncio.create_task(self._fetch())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _fetch(self) -> None:
        # Its HTTP client would add a tenth to the start of every command.
        from core.lookalikes.catalogues.oxford import Oxford

        try:
            await self._update(Oxford(STARTER_PETS), self._track)
        except SetupError as error:
            self.failure = str(error)
        except Exception:
            log.exception("The starter set could not be fetched")

    def _track(self, items: Sequence[Item], label: str, /) -> Iterable[Item]:
        for done, item in enumerate(items):
            self.stage, self.share = label, done / len(items)
            yield item
