"""Measures what confirming a cat's missed photos does for its other photos.

    python -m benchmarks.confirming FOLDER...

Each folder has a subfolder of photos for each cat.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.evaluation.samples import Samples, embed_photos
from core.images.files import photos_by_animal
from core.progress import unwatched
from core.recognition.anchors import ANCHORS, choose_anchors
from core.recognition.vision import Vision
from core.recognition.vote import HOUSEHOLD_CATS, Roster
from models.manifest import SHIPPED, ModelFolder

CONFIRMED = 5
DRAWS = 100
RESAMPLES = 2_000

Rows = NDArray[np.intp]


def names_given(
    vision: Vision, samples: Samples, gallery: dict[str, Rows], asked: Rows
) -> list[str]:
    """An empty name for each photo that gets no match."""
    anchors = {
        cat: choose_anchors(samples.points[rows], vision.metric, vision.rules)
        for cat, rows in gallery.items()
    }
    decisions = Roster(anchors, vision.rules).decide_each(samples.points[asked])
    return [
        (decision.name or "") if has_head else ""
        for decision, has_head in zip(decisions, samples.has_head[asked], strict=True)
    ]


def trials(vision: Vision, samples: Samples, cat: str) -> Iterator[Counter[str]]:
    """The photos to score are set aside first, so that which are missed can't bias them."""
    random = np.random.default_rng(0)
    photos = samples.rows_by_cat()
    usable = {name: rows[samples.has_head[rows]] for name, rows in photos.items()}
    others = [name for name, rows in usable.items() if name != cat and len(rows) >= ANCHORS]
    for _ in range(DRAWS):
        housemates = random.permutation(others)[: min(HOUSEHOLD_CATS, len(others)) - 1].tolist()
        gallery = {name: random.choice(usable[name], ANCHORS, replace=False) for name in housemates}
        own = random.permutation(photos[cat])
        scored, rest = own[: len(own) // 4], own[len(own) // 4 :]
        rest = rest[samples.has_head[rest]]
        gallery[cat], sent = rest[:ANCHORS], rest[ANCHORS:]
        answers = names_given(vision, samples, gallery, sent)
        missed = sent[np.array([name != cat for name in answers], bool)][:CONFIRMED]
        if len(missed) < CONFIRMED:
            continue
        strangers = np.flatnonzero(~np.isin(samples.cats, list(gallery)))
        counts = Counter(trials=1, scored=len(scored), strangers=len(strangers))
        for stage, rows in (("before", gallery[cat]), ("after", np.append(gallery[cat], missed))):
            names = names_given(
                vision, samples, gallery | {cat: rows}, np.append(scored, strangers)
            )
            counts[f"right {stage}"] = names[: len(scored)].count(cat)
            counts[f"wrong {stage}"] = sum(name not in {"", cat} for name in names[: len(scored)])
            counts[f"stranger {stage}"] = names[len(scored) :].count(cat)
        yield counts


def report(vision: Vision, folder: Path) -> None:
    samples, _ = embed_photos(vision, photos_by_animal(folder), unwatched)
    by_cat = [
        counts
        for cat, rows in samples.rows_by_cat().items()
        if len(rows) > ANCHORS + CONFIRMED
        and (counts := sum(trials(vision, samples, cat), Counter()))
    ]
    print(f"{folder.name}: {sum(counts['trials'] for counts in by_cat)} trials, {len(by_cat)} cats")
    if not by_cat:
        return
    for label, mark, total in (
        ("named right", "right", "scored"),
        ("named as a housemate", "wrong", "scored"),
        ("strangers named as it", "stranger", "strangers"),
    ):
        before, after = (
            np.array([counts[f"{mark} {stage}"] / counts[total] for counts in by_cat])
            for stage in ("before", "after")
        )
        gains = np.random.default_rng(0).choice(after - before, (RESAMPLES, len(by_cat))).mean(1)
        low, high = 100 * np.quantile(gains, [0.025, 0.975])
        print(
            f"  {label}: {before.mean():.1%} -> {after.mean():.1%}"
            f" (95% interval of the change: {low:+.1f} to {high:+.1f} points)"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    shipped = Vision(ModelFolder.open(SHIPPED))
    for each in folders:
        report(shipped, each)
