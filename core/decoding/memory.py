"""The memory budget of decoding: a small share for each of the pool's threads, and the rest for
one large photo at a time."""

import os
import sys
import threading
from pathlib import Path

from models.control_groups import limits_of

SHARE_BYTES = 32_000_000
# A busy server with both platforms, its networks loaded and its pool at work.
SERVER_BYTES = 290_000_000
LEAST_ROOM_BYTES = 100_000_000

_thread = threading.local()


class OverShareError(Exception):
    """The job must start again where large photos take turns."""


def keep_to_share() -> None:
    """Holds from now on for the thread that calls it."""
    _thread.has_share = True


def claim(size: int) -> None:
    if size > SHARE_BYTES and getattr(_thread, "has_share", False):
        raise OverShareError


def room_for_large_photo() -> int:
    return max(LEAST_ROOM_BYTES, usable_memory() - SERVER_BYTES)


def usable_memory(root: Path = Path("/")) -> int:
    if sys.platform == "win32":
        return sys.maxsize
    caps = limits_of("memory", ["memory.limit_in_bytes"], "memory.max", root)
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *map(min, caps)])
