"""How many CPUs this process may really use."""

import os
from pathlib import Path

from models.control_groups import limits_of


def usable_cpus(root: Path = Path("/")) -> int:
    """A container sees all its host's CPUs, and threads beyond its quota only get throttled."""
    has_affinity = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = limits_of("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cpu.max", root)
    return max(1, min([allowed, *(quota // period for quota, period in quotas)]))
