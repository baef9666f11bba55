"""The memory budget of decoding: a small share for each of the pool's threads, and the rest for
one large photo at a time. Left alone, glibc would keep hundreds of MB after such a photo."""

import ctypes
import mmap
import platform
from pathlib import Path

from models import host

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


class OverShareError(Exception):
    """The job must start again where large photos take turns."""


def claim(size: float) -> None:
    if size > SHARE_BYTES and host.is_in_pool():
        raise OverShareError


def room_for_large_photo() -> int:
    return max(SHARE_BYTES, host.usable_memory() - _resident() - HEADROOM_BYTES)


def _resident() -> int:
    if not SIZES_IN_PAGES.exists():
        return 0
    return int(SIZES_IN_PAGES.read_text().split()[1]) * mmap.PAGESIZE


def set_up_allocator() -> None:
    """Holds for the threads that start from now on."""
    if _glibc:
        # Otherwise both thresholds rise with the largest block that was freed.
        _glibc.mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES)
        _glibc.mallopt(M_TRIM_THRESHOLD, SPARE_BYTES)
        # Otherwise each thread keeps the most that it ever needed.
        _glibc.mallopt(M_ARENA_MAX, 1)


def return_free_pages() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
