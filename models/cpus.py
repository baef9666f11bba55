"""How many CPUs this process may really use."""

import math
import os
from pathlib import Path


def usable_cpus(root: Path = Path("/")) -> int:
    """A container sees all its host's CPUs, and threads beyond its quota only get throttled."""
    has_affinity = hasattr(os, "sched_getaffinity")
    allowed = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return max(1, math.floor(min([allowed, *_quotas(root)])))


def _quotas(root: Path) -> list[float]:
    """Of the process's control group and of each group above it."""
    mount = root / "sys/fs/cgroup"
    limits = []
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            if not controllers:
                limits.append(_read(mount / group / "cpu.max").split())
            elif "cpu" in controllers.split(","):
                folder = mount / "cpu" / group
                limits.append(
                    [_read(folder / f"cpu.cfs_{part}_us") for part in ("quota", "period")]
                )
    # Without a quota, version 2 of control groups says "max" and version 1 says -1.
    return [int(limit[0]) / int(limit[1]) for limit in limits if limit and limit[0].isdigit()]


def _read(file: Path) -> str:
    try:
        return file.read_text().strip()
    except OSError:
        return ""
