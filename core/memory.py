"""The memory budget of decoding: a small share for each of the pool's threads, and the rest for
one large photo at a time. Left alone, glibc would keep hundreds of MB after such a photo."""

import ctypes
import mmap
import os
import platform
import sys
import threading
from pathlib import Path

from models.control_groups import limits_of

SHARE_BYTES = 32_000_000
# For the ordinary photos that start while a large one is decoded.
HEADROOM_BYTES = 40_000_000
# A host with less needs all that it can spare for large photos.
AMPLE_BYTES = 700_000_000
SIZES_IN_PAGES = Path("/proc/self/statm")

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
# Above the blocks of an ordinary photo, which are worth keeping for the next one.
LARGE_BLOCK_BYTES = 2 * 2**20
SPARE_BYTES = 12 * 2**20

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_thread = threading.local()


class OverShareError(Exception):
    """The job must start again where large photos take turns."""


def keep_to_share() -> None:
    """Holds from now on for the thread that calls it."""
    _thread.has_share = True


def claim(size: float) -> None:
    if size > SHARE_BYTES and getattr(_thread, "has_share", False):
        raise OverShareError


def room_for_large_photo() -> int:
    return max(SHARE_BYTES, usable_memory() - _resident() - HEADROOM_BYTES)


def usable_memory(root: Path = Path("/")) -> int:
    if sys.platform == "win32":
        return sys.maxsize
    caps = limits_of("memory", ["memory.limit_in_bytes"], "memory.max", root)
    return min([os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE, *map(min, caps)])


def _resident() -> int:
    if not SIZES_IN_PAGES.exists():
        return 0
    return int(SIZES_IN_PAGES.read_text().split()[1]) * mmap.PAGESIZE


def return_large_blocks() -> None:
    """From now on. Otherwise both thresholds rise with the largest block that was freed."""
    if _glibc:
        _glibc.mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)
        _glibc.mallopt(M_TRIM_THRESHOLD, SPARE_BYTES)


def share_one_heap() -> None:
    """For threads that start from now on. Otherwise each keeps the most that it ever needed."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def return_free_pages() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
