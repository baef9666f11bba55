"""Tells whether two portraits were cut from one photo.

Their bytes differ once the photo is recompressed, or cut by another version or processor. Their
vectors then differ as much as those of two shots of a burst, so the pixels have to decide.
"""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from core.galleries.embeddings import VectorService
from core.storage import sightings
from core.storage.pictures import load_jpegs
from models.manifest import Rules
from models.portraits import from_jpeg
from models.resampling import interpolated
from models.runtime import Floats

MOST_SUSPECTS = 3
# A share of the contrast. Among the validation photos, 99% of copies stay below it, and the closest
# pair that is no copy has 0.2.
LARGEST_MISFIT = 0.15
MOST_DENIED = 200
SIDES, STEPS_AT_A_SIDE = (24, 48), 5


class Copies(VectorService):
    async def denied_heads(self, gallery: str) -> dict[int, Floats]:
        """What a person has said of such a head holds for its copies, and the other way round."""
        space = self._embeddings.space
        async with self._database.reading() as connection:
            found = await sightings.denied_heads(connection, gallery, space, MOST_DENIED)
        return await self._embeddings.completed(found)

    async def as_stored(self, jpeg: bytes, vector: Floats, stored: Mapping[int, Floats]) -> bytes:
        """A copy of one of the `stored` heads takes that one's portrait, by which it is known."""
        if not (near := suspects(vector, stored, self._vision.rules)):
            return jpeg
        async with self._database.reading() as connection:
            jpegs = await load_jpegs(connection, near)
        return await self._worker.finish(original_of, jpeg, jpegs.values())


def suspects(vector: Floats, stored: Mapping[int, Floats], rules: Rules) -> list[int]:
    """The stored heads whose pixels are worth comparing, closest first."""
    distances = {head: float(np.linalg.norm(other - vector)) for head, other in stored.items()}
    near = [head for head in distances if distances[head] < rules.possible_copy]
    return sorted(near, key=distances.__getitem__)[:MOST_SUSPECTS]


def original_of(portrait: bytes, stored: Collection[bytes]) -> bytes:
    """The stored portrait from the same photo or, if there is none, the portrait itself."""
    if portrait in stored:
        return portrait
    return next((other for other in stored if _misfit(other, portrait) < LARGEST_MISFIT), portrait)


def _misfit(first: bytes, second: bytes) -> float:
    """What is left between their middles after aligning them, by Lucas and Kanade's method."""
    fixed, moving = (from_jpeg(jpeg).convert("F") for jpeg in (first, second))
    warp = np.eye(2, 3)
    for side in SIDES:
        wanted, source = (each.resize((side, side)) for each in (fixed, moving))
        down, across = ((_middle(steps) + 0.5) / side for steps in np.indices((side, side)))
        for _ in range(STEPS_AT_A_SIDE):
            moved = np.asarray(interpolated(source, source.size, warp * [1, 1, side]))
            left = _middle(np.asarray(wanted) - moved)
            slopes = [side * _middle(np.gradient(moved, axis=axis)) for axis in (1, 0)]
            effects = np.column_stack([slope * by for slope in slopes for by in (across, down, 1)])
            warp += np.linalg.lstsq(effects, left)[0].reshape(2, 3)
    return float(np.sqrt(np.mean(left**2)) / (_middle(moved).std() + 1))


def _middle(square: NDArray[np.number]) -> NDArray[np.float64]:
    margin = len(square) // 5
    return square[margin:-margin, margin:-margin].ravel().astype(float)
