"""Joins the parts of an album, which arrive one by one with nothing to mark the last."""

from collections.abc import Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from bot.chat.messages import Message
from core.storage import inbox
from core.storage.inbox import Stored

QUIET_SECONDS = 1.0


def seconds_until_whole(parts: Sequence[Stored], listening_since: float, now: float) -> float:
    """After a restart, the platform may still hold the rest."""
    last_arrival = max(listening_since, *(part.created_at for part in parts))
    return min(max(0, last_arrival + QUIET_SECONDS - now), QUIET_SECONDS)


async def join(connection: AsyncConnection, album: str, stored: Sequence[Stored]) -> Message:
    """The first part's row stands for them all. Stragglers get the command that their album had."""
    await inbox.remove(connection, [part.id for part in stored[1:]])
    parts = sorted((Message.model_validate(part.message) for part in stored), key=lambda m: m.id)
    # Any part can carry the caption.
    lead = max(parts, key=lambda part: (bool(part.command), bool(part.text), part.is_for_bot))
    whole = lead.model_copy(
        update={"photos": tuple(photo for part in parts for photo in part.photos)}
    )
    if not whole.command and (earlier := await inbox.album_command(connection, album)):
        return whole.with_command(*earlier)
    return whole
