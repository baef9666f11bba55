"""The CPUs and the memory that this process may really use, and which threads share them."""

import mmap
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

_pool_thread = threading.local()


def usable_cpus(root: Path = Path("/")) -> int:
    """A container sees all its host's CPUs, and threads beyond its quota only get throttled."""
    has_affinity = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = _limits_of("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cpu.max", root)
    return max(1, min([allowed, *(quota // period for quota, period in quotas)]))


def usable_memory(root: Path = Path("/")) -> int:
    if sys.platform == "win32":
        return sys.maxsize
    caps = _limits_of("memory", ["memory.limit_in_bytes"], "memory.max", root)
    return min([os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE, *map(min, caps)])


def join_pool(is_crowded: Callable[[], bool]) -> None:
    """From now on the calling thread shares the host with the other threads of its pool."""
    _pool_thread.is_crowded = is_crowded


def is_in_pool() -> bool:
    return hasattr(_pool_thread, "is_crowded")


def are_cpus_shared() -> bool:
    return is_in_pool() and _pool_thread.is_crowded()


def _limits_of(
    controller: str, version_1: list[str], version_2: str, root: Path
) -> list[list[int]]:
    """The numbers in these files, for each control group that puts a limit on this process."""
    mount = root / "sys/fs/cgroup"
    found = []
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                found.append(_read(mount / group / version_2).split())
            elif controller in controllers.split(","):
                found.append([_read(mount / controller / group / name) for name in version_1])
    # No limit is "max" in version 2, and -1 or a huge number in version 1.
    return [list(map(int, words)) for words in found if words and all(map(str.isdigit, words))]


def _read(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""
