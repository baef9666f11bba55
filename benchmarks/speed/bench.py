"""What the parts of a run share. Each costly thing is set up when a part first needs it."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.speed.baselines import Baselines, open_baselines
from benchmarks.speed.samples import GALLERY, Samples
from benchmarks.speed.timing import Contender, timed
from core.app import App


@dataclass(slots=True)
class Bench:
    samples: Samples
    app: App
    """Its gallery `local` has the samples' cats."""
    folder: Path
    stack: AsyncExitStack
    _baselines: Baselines | None = None

    @property
    def warm_up(self) -> list[bytes]:
        return [photos[0] for photos in self.samples.cats.values()]

    @property
    def core(self) -> Contender:
        return timed(partial(self.app.naming.who, GALLERY))

    async def baselines(self) -> Baselines:
        self._baselines = self._baselines or await self.stack.enter_async_context(open_baselines())
        return self._baselines
