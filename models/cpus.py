"""How many CPUs this process may really use."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from models.control_groups import limits_of

_thread = threading.local()


def usable_cpus(root: Path = Path("/")) -> int:
    """A container sees all its host's CPUs, and threads beyond its quota only get throttled."""
    has_affinity = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = limits_of("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cpu.max", root)
    return max(1, min([allowed, *(quota // period for quota, period in quotas)]))


def share_cpus_while(is_crowded: Callable[[], bool]) -> None:
    """Holds from now on for the thread that calls it."""
    _thread.is_crowded = is_crowded


def are_cpus_shared() -> bool:
    return hasattr(_thread, "is_crowded") and _thread.is_crowded()
