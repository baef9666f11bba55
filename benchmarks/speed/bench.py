"""What the parts of a run share. Each costly thing is set up when a part first needs it."""

from collections.abc import Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from benchmarks.speed.baselines import Baselines, open_baselines
from benchmarks.speed.samples import CATS, GALLERY, Samples
from benchmarks.speed.timing import Contender, timed
from core.app import App, open_app
from core.recognition.vision import Vision

DATABASE = "whichcat.sqlite3"


@dataclass(slots=True)
class Bench:
    samples: Samples
    app: App
    folder: Path
    stack: AsyncExitStack
    _baselines: Baselines | None = None
    _filler: App | None = None
    _filled: set[str] = field(default_factory=set)

    @property
    def warm_up(self) -> list[bytes]:
        return [photos[0] for photos in self.samples.cats.values()]

    @property
    def core(self) -> Contender:
        return timed(partial(self.app.naming.who, GALLERY))

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    @property
    def settings(self) -> dict[str, str]:
        """For a process that is to use the same galleries and networks."""
        return {
            "DATABASE_URL": f"sqlite:///{self.database}",
            "WHICHCAT_MODELS": str(self.app.vision.model.path.resolve()),
        }

    async def baselines(self) -> Baselines:
        self._baselines = self._baselines or await self.stack.enter_async_context(open_baselines())
        return self._baselines

    async def fill(self, galleries: Iterable[str], cats: int = CATS) -> None:
        """Gives each the samples' cats, through an app of its own that remembers their heads."""
        if not self._filler:
            vision = Vision(self.app.vision.model)
            vision.look, vision.embed_stored = cache(vision.look), cache(vision.embed_stored)
            opening = open_app(self.app.database.backend, vision)
            self._filler = await self.stack.enter_async_context(opening)
        for gallery in set(galleries) - self._filled:
            await self.samples.register(self._filler, gallery, cats)
            self._filled.add(gallery)

    async def fill_chats(self, chats: range, cats: int = CATS) -> list[str]:
        """On both platforms. Gives their galleries."""
        keys = [f"{kind}:{chat}" for kind in ("telegram", "discord:user") for chat in chats]
        await self.fill(keys, cats)
        return keys

    def saved(self, name: str, photos: Iterable[bytes]) -> list[str]:
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        files = {folder / f"{number}.jpg": photo for number, photo in enumerate(photos)}
        for path, photo in files.items():
            path.write_bytes(photo)
        return list(map(str, files))
