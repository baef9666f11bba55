"""Who hears how a training run is going."""

from pathlib import Path
from typing import Protocol

from core.errors import WhichcatError
from core.progress import Track


class Watcher(Protocol):
    @property
    def track(self) -> Track: ...

    def remark(self, text: str) -> None: ...

    def skip(self, photo: Path, error: WhichcatError) -> None: ...
