"""Labelled photos, each embedded once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.errors import PhotoError, SetupError, WhichcatError
from core.images.files import read_photo
from core.progress import Track
from core.recognition.vision import Vision
from models.heads import Species
from models.metric import Points


@dataclass(frozen=True, slots=True)
class Samples:
    """A row for each readable photo."""

    paths: list[Path]
    cats: NDArray[np.str_]
    has_head: NDArray[np.bool_]
    points: Points
    """Zero where no head was found."""

    def __getitem__(self, rows: NDArray[np.intp]) -> "Samples":
        paths = [self.paths[row] for row in rows]
        return Samples(paths, self.cats[rows], self.has_head[rows], self.points[rows])

    def with_heads(self) -> "Samples":
        return self[np.flatnonzero(self.has_head)]

    def rows_by_cat(self) -> dict[str, NDArray[np.intp]]:
        return {str(cat): np.flatnonzero(self.cats == cat) for cat in np.unique(self.cats)}


def embed_photos(
    vision: Vision,
    photos: Mapping[str, Sequence[Path]],
    track: Track,
    species: Species = Species.CAT,
) -> tuple[Samples, dict[Path, WhichcatError]]:
    """Takes the most prominent head of the species. Also gives the files that can't be read."""
    labelled = [(cat, path) for cat, paths in photos.items() for path in paths]
    readable, vectors, unreadable = [], {}, dict[Path, WhichcatError]()
    for cat, path in track(labelled, "Looking at photos"):
        try:
            sight = vision.look(read_photo(path))
        except PhotoError as error:
            unreadable[path] = error.alone()
            continue
        readable.append((cat, path))
        if heads := sight.of(species):
            vectors[path] = vision.embed(sight, heads[0])
    if not vectors:
        raise SetupError(f"None of these photos shows a {species}'s face.")

    blank = np.zeros_like(next(iter(vectors.values())))
    paths = [path for _, path in readable]
    points = vision.metric.place(np.stack([vectors.get(path, blank) for path in paths]))
    has_head = np.array([path in vectors for path in paths])
    return Samples(paths, np.array([cat for cat, _ in readable]), has_head, points), unreadable
