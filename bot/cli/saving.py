"""Writes a file so that neither an error nor a crash destroys the previous one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import SetupError


@contextmanager
def replacing(target: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> Iterator[Path]:
    """Gives a draft, which becomes the target. Only a file of the same kind is replaced."""
    try:
        if target.exists() and target.stat().st_size and not is_of_kind(target):
            raise SetupError(f"{target} exists and is not {kind}. Choose another name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".whichcat-") as folder:
            yield (draft := Path(folder, target.name))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise SetupError(f"{target} can't be written: {error.strerror}.") from error
