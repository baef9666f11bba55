"""A cat beside its reflection, and two look-alike cats side by side."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.hard_photos import side_by_side
from benchmarks.photo_sets import PhotoSets
from core.entities import Verdict
from core.evaluation.samples import Samples
from core.galleries.naming import Answer, answer
from core.images.photos import decode
from core.recognition.anchors import ANCHORS, choose_anchors
from core.recognition.vote import HOUSEHOLD_CATS, Caveat, Roster

PHOTOS_OF_A_CAT = 2


def mirrors(sets: PhotoSets) -> None:
    """Each cat lives with the cats that are most like it. Only photos with two heads count."""
    samples = sets.pooled.with_heads()
    rows = {cat: own for cat, own in samples.rows_by_cat().items() if len(own) > ANCHORS + 1}
    anchors = {
        cat: choose_anchors(samples.points[own[:ANCHORS]], sets.metric, sets.rules)
        for cat, own in rows.items()
    }
    apart, everyone = samples.points.distances(samples.points), Roster(anchors, sets.rules)
    counts: dict[str, Counter[str]] = {}

    def count(kind: str, roster: Roster, mark: Callable[[Answer], str], *both: Image.Image) -> None:
        found = answer(sets.vision, roster, side_by_side(*both)[0])
        if sum(bool(face.cat) for face in found.faces) + found.reflections == 2:
            counts.setdefault(kind, Counter())[mark(found)] += 1

    for cat, own in rows.items():
        ranked = [everyone.names[row] for row in everyone.measure(anchors[cat])[1][0].argsort()]
        twin, *housemates = [name for name in ranked if name != cat][: HOUSEHOLD_CATS - 1]
        home, without_twin = (
            Roster({name: anchors[name] for name in [cat, *others]}, sets.rules)
            for others in ([twin, *housemates], housemates)
        )

        def second_head(found: Answer, cat: str = cat) -> str:
            return _reflection_of(cat, found)

        asked, of_twin = own[ANCHORS:], rows[twin][ANCHORS:]
        for row, other in zip(asked[:PHOTOS_OF_A_CAT], np.roll(asked, -1), strict=False):
            photo, turned = _photo(samples, row), _photo(samples, other)
            count("Exact mirror", home, second_head, photo, ImageOps.mirror(photo))
            count("Dim, small, slanted mirror", home, second_head, photo, _in_a_mirror(photo))
            count("The same, of another pose", home, second_head, photo, _in_a_mirror(turned))
            double = _photo(samples, of_twin[apart[row, of_twin].argmin()])
            count("Look-alikes, both registered", home, _two_cats, photo, double)
            count("Look-alikes, one registered", without_twin, _two_cats, photo, double)
    for kind, marks in counts.items():
        print(f"{kind}, {marks.total()} photos: {dict(marks.most_common())}", flush=True)


def _photo(samples: Samples, row: int) -> Image.Image:
    return decode(samples.paths[row].read_bytes()).pixels


def _in_a_mirror(photo: Image.Image) -> Image.Image:
    """At 60% of the size and 70% of the light, and narrower, as from the side."""
    width, height = photo.size
    small = ImageOps.mirror(photo).resize((round(0.5 * width), round(0.6 * height)))
    glass = Image.new("RGB", (round(0.7 * width), height), "grey")
    glass.paste(small, (width // 10, height // 5))
    return ImageEnhance.Brightness(glass.rotate(8, Image.Resampling.BICUBIC)).enhance(0.7)


def _reflection_of(cat: str, found: Answer) -> str:
    decisions = [face.decision for face in found.faces if face.cat]
    if found.reflections:
        return "left out"
    if any(decision.name not in {None, cat} for decision in decisions):
        return "named as a housemate"
    if any(decision.caveat is Caveat.REPEATED for decision in decisions):
        return "the same cat again"
    if any(decision.verdict is Verdict.UNKNOWN for decision in decisions):
        return "a stranger"
    return "perhaps a housemate"


def _two_cats(found: Answer) -> str:
    if found.reflections:
        return "one left out"
    is_repeated = any(face.decision.caveat is Caveat.REPEATED for face in found.faces)
    return "both, one as the same cat again" if is_repeated else "both"
