"""The output folder of a training run, which holds its checkpoint until the model is whole."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from core.errors import SetupError
from core.images.files import is_clutter
from core.retraining.options import Job
from models.lookalike import LOOKALIKE
from models.manifest import SHIPPED

WORK = "unfinished"


@contextmanager
def claim_output(job: Job, inputs: Iterable[Path]) -> Iterator[Path]:
    """Gives the path of the checkpoint. Only the same job on the same files may resume from it."""
    work = job.out / WORK
    try:
        job.out.mkdir(parents=True, exist_ok=True)
        if not work.is_dir() and not all(is_clutter(path.name) for path in job.out.iterdir()):
            raise SetupError(f"The folder {job.out} is in use. Choose a new or an empty one.")
        work.mkdir(exist_ok=True)
        lock = FileLock(work / "lock").acquire(blocking=False)
    except Timeout as error:
        raise SetupError(
            f"The folder {job.out} is in use by a training that is running."
        ) from error
    except OSError as error:
        raise SetupError(f"The folder {job.out} can't be written: {error.strerror}.") from error

    with lock:
        checkpoint = work / f"{_fingerprint(job, inputs)}.pt"
        if any(other != checkpoint for other in work.glob("*.pt")):
            raise SetupError(
                f"The folder {job.out} is in use by an unfinished training with other photos or "
                "options. Repeat that command to resume it, or choose another folder."
            )
        yield checkpoint
    shutil.rmtree(work)


def keep_from_base(base: Path, out: Path, *names: str) -> None:
    """Copies the files that a training leaves alone, and the base's own look-alike function."""
    for name in names:
        shutil.copyfile(base / name, out / name)
    if base != SHIPPED and (base / LOOKALIKE).is_dir():
        shutil.copytree(base / LOOKALIKE, out / LOOKALIKE, dirs_exist_ok=True)


def _fingerprint(job: Job, inputs: Iterable[Path]) -> str:
    options = [value for value in asdict(job).values() if not isinstance(value, Path)]
    files = [(path.parts[-2:], path.is_file() and path.stat().st_size) for path in inputs]
    return hashlib.sha256(ascii((options, files)).encode()).hexdigest()[:16]
