"""How long jobs report their progress without knowing who watches."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from core.errors import WhichcatError

Item = TypeVar("Item")


class Track(Protocol):
    def __call__(self, items: Sequence[Item], label: str, /) -> Iterable[Item]: ...


def unwatched(items: Sequence[Item], _label: str, /) -> Iterable[Item]:
    return items


class Watcher(Protocol):
    @property
    def track(self) -> Track: ...

    def remark(self, text: str) -> None: ...

    def skip(self, photo: Path, error: WhichcatError) -> None: ...
