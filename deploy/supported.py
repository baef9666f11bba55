"""Stops `make` with one line where onnxruntime has no wheel. Old Pythons must parse this too."""

import platform
import re
import sys
import sysconfig

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), (14,)


def numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def python_fits() -> bool:
    is_usual_build = not sysconfig.get_config_var("Py_GIL_DISABLED")
    is_in_range = OLDEST_PYTHON <= numbers(platform.python_version())[:2] <= NEWEST_PYTHON
    return platform.python_implementation() == "CPython" and is_usual_build and is_in_range


def system_fits() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64" and numbers(platform.mac_ver()[0]) >= OLDEST_MACOS
    libc, version = platform.libc_ver()
    # 32-bit Raspberry Pi OS runs on a 64-bit kernel, so the machine's name does not tell.
    is_64_bit = platform.machine() in {"x86_64", "aarch64"} and sys.maxsize > 2**32
    return is_64_bit and libc == "glibc" and numbers(version) >= OLDEST_GLIBC


if not system_fits():
    sys.exit(
        "whichcat needs 64-bit Linux with glibc 2.28 or later (not Alpine), or macOS 14 or later "
        "on Apple silicon. See docs/hosting.md."
    )
if not python_fits():
    sys.exit(
        "whichcat needs standard CPython 3.11 to 3.14, which this Python "
        + platform.python_version()
        + " is not. Delete .venv if there is one, then run: make run PYTHON=python3.13"
    )
