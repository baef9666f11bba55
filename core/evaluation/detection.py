"""Measures a detector on photos whose heads are known."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from PIL import Image

from models.detector import Detector
from models.heads import Head, Species

FOUND_OVERLAP = 0.5


def detection_scores(
    detector: Detector, photos: Iterable[tuple[Image.Image, Sequence[Head]]]
) -> dict[str, float]:
    """How often the largest head is found, by species, and a cat is seen where there is none."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for picture, heads in photos:
        found = detector.find(picture)
        if heads:
            main = max(heads, key=lambda head: head.box.area)
            outcomes[f"{main.species}_found"].append(
                any(
                    head.species is main.species and head.box.overlap(main.box) >= FOUND_OVERLAP
                    for head in found
                )
            )
        if all(head.species is not Species.CAT for head in heads):
            outcomes["cat_invented"].append(any(head.species is Species.CAT for head in found))
    return {name: sum(marks) / len(marks) for name, marks in sorted(outcomes.items())}
