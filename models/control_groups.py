"""Reads the limits that a Linux container or service puts on this process."""

from pathlib import Path


def limits_of(controller: str, version_1: list[str], version_2: str, root: Path) -> list[list[int]]:
    """The numbers in these files, for each group at or above the process's that has a limit."""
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
