"""Puts one question about each of many photos, with the whole pool at work."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from bot.cli.report import Report
from core.errors import PhotoError
from core.files import read_photo
from core.worker import Worker

Result = TypeVar("Result")


async def answers_in_order(
    worker: Worker,
    report: Report,
    label: str,
    photos: list[str],
    ask: Callable[[bytes], Awaitable[Result]],
) -> AsyncGenerator[tuple[str, Result], None]:
    """A file that can't be read is reported in its place."""

    async def answer(photo: str) -> Result:
        return await ask(await asyncio.to_thread(read_photo, Path(photo)))

    begun: deque[asyncio.Task[Result]] = deque()
    try:
        for done, photo in enumerate(report.track(photos, label)):
            # The first photo loads the gallery, which the others then share.
            ahead = worker.threads + 1 if done else 1
            begun += map(asyncio.create_task, map(answer, photos[done + len(begun) : done + ahead]))
            try:
                yield photo, await begun.popleft()
            except PhotoError as error:
                report.failure(photo, error)
    finally:
        for task in begun:
            task.cancel()
        await asyncio.gather(*begun, return_exceptions=True)
