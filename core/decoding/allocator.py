"""Makes glibc hand freed memory back. Left alone, it keeps hundreds of MB after large photos."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
# Above the blocks of an ordinary photo, which are worth keeping for the next one.
LARGE_BLOCK_BYTES = 2 * 2**20
SPARE_BYTES = 12 * 2**20

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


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
