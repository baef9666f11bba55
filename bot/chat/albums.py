"""Joins the parts of an album, which arrive one by one with nothing to mark the last."""

import asyncio
import time
from collections import OrderedDict

from bot.chat.messages import Message
from core.storage import conversations
from core.storage.database import Database

QUIET_SECONDS = 1.0
ALBUMS_REMEMBERED = 1_000


class Albums:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_arrival: dict[str, float] = {}
        self._commands: OrderedDict[str, tuple[str, str]] = OrderedDict()

    async def add(self, album: str, part: Message) -> None:
        self._last_arrival[album] = time.monotonic()
        async with self._database.writing() as connection:
            await conversations.add_album_part(connection, album, part.id, part.model_dump())

    async def gather(self, album: str) -> list[Message]:
        """Waits for a pause, then gives the parts not yet answered."""
        while (wait := self._last_arrival.get(album, 0) + QUIET_SECONDS - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(wait)
        self._last_arrival.pop(album, None)
        async with self._database.reading() as connection:
            parts = await conversations.parts_of_album(connection, album)
        return [Message.model_validate(part) for part in parts]

    def join(self, album: str, parts: list[Message]) -> Message:
        """Any part can carry the caption. Stragglers get the command that their album had."""
        lead = max(parts, key=lambda part: (bool(part.command), bool(part.text), part.is_for_bot))
        whole = lead.model_copy(
            update={"photos": tuple(photo for part in parts for photo in part.photos)}
        )
        if not whole.command and album in self._commands:
            return whole.with_command(*self._commands[album])
        return whole

    def remember(self, album: str, whole: Message) -> None:
        if whole.command:
            self._commands[album] = whole.command, whole.argument
            if len(self._commands) > ALBUMS_REMEMBERED:
                self._commands.popitem(last=False)

    async def finish(self, album: str, parts: list[Message]) -> None:
        async with self._database.writing() as connection:
            await conversations.remove_album_parts(connection, album, [part.id for part in parts])

    async def unanswered(self) -> list[Message]:
        """The parts that a crash left behind."""
        async with self._database.reading() as connection:
            return [
                Message.model_validate(part)
                for part in await conversations.all_album_parts(connection)
            ]
