"""Keeps stored pictures' vectors complete for one space, for the services that compare them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from core.progress import Track
from core.recognition.vision import Vision
from core.storage.database import Database
from core.storage.pictures import Space, add_vectors, load_jpegs, load_vectors
from core.worker import Worker
from models.runtime import Floats

PICTURES_A_COMMIT = 8


@dataclass(frozen=True, slots=True)
class Embeddings:
    _database: Database
    _worker: Worker
    space: Space
    embed: Callable[[bytes], Floats]
    _track: Track

    async def compute(self, picture_ids: Sequence[int]) -> None:
        """Commits as it goes, so an interrupted change of model goes on where it stopped."""
        for start in self._track(
            range(0, len(picture_ids), PICTURES_A_COMMIT), "Embedding stored photos"
        ):
            async with self._database.reading() as connection:
                jpegs = await load_jpegs(connection, picture_ids[start : start + PICTURES_A_COMMIT])
            found = {
                picture: await self._worker.run(self.embed, jpeg) for picture, jpeg in jpegs.items()
            }
            async with self._database.writing() as connection:
                await add_vectors(connection, self.space, found)

    async def completed(self, found: Mapping[int, Floats | None]) -> dict[int, Floats]:
        """Computes those that are missing. A picture that has been deleted is left out."""
        if missing := [picture for picture, vector in found.items() if vector is None]:
            await self.compute(missing)
            async with self._database.reading() as connection:
                return await load_vectors(connection, self.space, list(found))
        return {picture: vector for picture, vector in found.items() if vector is not None}


@dataclass
class VectorService:
    """What it takes to look at photos, and to compare their heads with stored ones."""

    _database: Database
    _worker: Worker
    _vision: Vision
    _embeddings: Embeddings
