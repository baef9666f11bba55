"""Prints every figure in docs/accuracy.md: python -m benchmarks.accuracy DATA [PART...]

DATA holds the public photos that the model card describes. WHICHCAT_MODELS chooses the model.
"""

import itertools
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from benchmarks import conditions, mirrors
from benchmarks.hard_photos import hard_kinds, side_by_side
from benchmarks.photo_sets import PhotoSets, show
from bot.cli.commands.running import open_vision
from bot.settings import Settings
from core.evaluation.detection import detection_scores
from core.evaluation.household import Plan, Scores, count_answers, draw_households
from core.evaluation.pairs import Pairs, PairScores
from core.evaluation.samples import Samples
from core.galleries.naming import answer
from core.galleries.registration import new_heads
from core.images.files import photos_by_animal, photos_in
from core.images.photos import decode
from core.recognition.anchors import choose_anchors
from core.recognition.doubts import Judge, NewHead, SeveralCats
from core.recognition.vote import Roster
from core.retraining.labels import read_labelled
from models.heads import Species
from models.metric import Points
from models.runtime import Floats
from recipes.calibration import is_validation_cat

RESAMPLES = 1000
PAIRS_SIDE_BY_SIDE, ALBUMS = 200, 1000


class Bench(PhotoSets):
    def households(self) -> None:
        for name, samples in self.sets.items():
            by_cat = list(count_answers(samples, self.metric, self.rules, Plan()).values())
            scores = asdict(Scores.of(sum(by_cat, Counter())))
            show(name, scores | {"heads_found": samples.has_head.mean()})
            resampled = [
                asdict(Scores.of(sum((by_cat[cat] for cat in drawn), Counter())))
                for drawn in self.random.integers(len(by_cat), size=(RESAMPLES, len(by_cat)))
            ]
            for end in (0.025, 0.975):
                ends = {key: np.quantile([run[key] for run in resampled], end) for key in scores}
                show(f"  {end:.1%} end", ends)

    def gallery_shapes(self) -> None:
        show("150 cats", self.test(self.pooled, Plan(cats=30, others=self.fillers(120))))
        for photos in (1, 3, 8):
            show(f"{photos} photos a cat", self.test(self.pooled, Plan(photos=photos)))

    def fillers(self, wanted: int) -> dict[str, Points]:
        """Validation cats, then single photos from the detector's test set."""
        known = photos_by_animal(self.data / "identity/train-cats")
        photos = {cat: paths[:3] for cat, paths in known.items() if is_validation_cat(cat)}
        singles = [
            photo.path
            for photo in read_labelled(self.data / "faces")
            if photo.split == "test" and photo.heads and photo.heads[0].species is Species.CAT
        ]
        photos |= {path.name: [path] for path in singles[::4]}
        samples = self.embed(photos).with_heads()
        rows = samples.rows_by_cat()
        return {
            cat: choose_anchors(samples.points[rows[cat]], self.metric, self.rules)
            for cat in [cat for cat in photos if cat in rows][:wanted]
        }

    def most_alike(self) -> None:
        for samples in self.sets.values():
            rows = {
                cat: found[samples.has_head[found]]
                for cat, found in samples.rows_by_cat().items()
                if len(found) > 3
            }
            distances = samples.points.distances(samples.points)
            apart = {
                pair: distances[np.ix_(rows[pair[0]], rows[pair[1]])].mean()
                for pair in itertools.combinations(rows, 2)
            }
            trio = min(
                itertools.combinations(rows, 3),
                key=lambda cats: sum(apart[pair] for pair in itertools.combinations(cats, 2)),
            )
            is_alike = np.isin(samples.cats, trio)
            alike = samples[np.flatnonzero(is_alike)]
            # The test keeps one cat as a stranger, so one photo of a fourth lets in all three.
            with_all = samples[np.append(np.flatnonzero(is_alike), is_alike.argmin())]
            together, one_out = self.test(with_all, Plan(cats=3)), self.test(alike, Plan(cats=2))
            figures = {key: together[key] for key in ("named_right", "named_wrong")}
            show(
                f"Most alike, {', '.join(trio)}",
                figures | {"left_out_named": one_out["strangers_named"]},
            )

    def hard_photos(self) -> None:
        samples = self.pooled.with_heads()
        households = list(draw_households(samples, self.metric, self.rules, Plan()))

        def named_right(asked: Samples) -> int:
            right = 0
            for household in households:
                rows = household.asked[asked.has_head[household.asked]]
                names = [
                    decision.name for decision in household.roster.decide_each(asked.points[rows])
                ]
                right += sum(name == cat for name, cat in zip(names, asked.cats[rows], strict=True))
            return right

        room = decode(
            min((self.data / "faces/images/train").glob("empty_house*")).read_bytes()
        ).pixels
        heads = [self.vision.look(path.read_bytes()).cats()[0].box for path in samples.paths]
        clean = named_right(samples)
        for kind, harden in hard_kinds(room).items():
            files = (
                harden(decode(path.read_bytes()).pixels, head)
                for path, head in zip(samples.paths, heads, strict=True)
            )
            hard = self.seen_again(samples, map(self.main_cat, files))
            show(kind, {"right_names_kept": named_right(hard) / clean})

    def two_cats(self) -> None:
        samples, both = self.pooled, []
        for household in draw_households(
            samples, self.metric, self.rules, Plan(draws=PAIRS_SIDE_BY_SIDE)
        ):
            rows = self.random.permutation(household.asked)
            alone = household.roster.decide_each(samples.points[rows])
            named = {
                decision.name: row
                for row, decision in zip(rows, alone, strict=True)
                if decision.name == samples.cats[row]
            }
            names = list(named)[:2]
            file, seam = side_by_side(
                *(decode(samples.paths[named[name]].read_bytes()).pixels for name in names)
            )
            found = answer(self.vision, household.roster, file)
            sides = {
                face.decision.name: int(face.head.box.centre[0] > seam * found.photo.pixels.width)
                for face in found.faces
            }
            both.append([sides.get(name) for name in names] == [0, 1])
        show("Two cats side by side", {"both_named": np.mean(both)})

    def pairs(self) -> None:
        for name, samples in self.sets.items():
            scores = PairScores.of(Pairs.of(samples, self.rules), self.rules)
            # A pair with a head missing gets "can't tell".
            answered = samples.has_head.mean() ** 2
            right = answered * (scores.same_pairs_right + scores.different_pairs_right) / 2
            wrong = answered * (scores.same_pairs_wrong + scores.different_pairs_wrong) / 2
            show(f"Verify, {name}", {"right": right, "wrong": wrong})

    def registration(self) -> None:
        for name, samples in self.sets.items():
            anchors: dict[str, Points] = {}
            doubts = []
            for cat, rows in samples.rows_by_cat().items():
                usable = samples[rows[samples.has_head[rows]]]
                roster = Roster(anchors, self.rules)
                judge = Judge(cat, [], roster, self.metric, self.rules)
                photos = [
                    new_heads(self.vision, path.read_bytes(), roster) for path in usable.paths
                ]
                doubts += [found.doubt for found in judge.judge(photos, can_ask=True)]
                anchors[cat] = choose_anchors(usable.points, self.metric, self.rules)
            several = np.mean([doubt == SeveralCats() for doubt in doubts])
            show(
                f"Registration, {name}",
                {"questioned": np.mean(list(map(bool, doubts))), "several_cats": several},
            )

    def albums(self) -> None:
        """Three more photos are given to a cat that has three: its own, or another cat's."""
        samples = self.pooled.with_heads()
        cats = [rows for rows in samples.rows_by_cat().values() if len(rows) >= 6]

        def questioned(stored: Floats, album: Floats) -> list[bool]:
            judge = Judge("", list(stored), Roster({}, self.rules), self.metric, self.rules)
            found = judge.judge([[NewHead(b"", head, None)] for head in album], can_ask=True)
            return [bool(each.doubt) for each in found]

        of_own, of_others = [], []
        for _ in range(ALBUMS):
            own, other = (
                samples.points.vectors[self.random.permutation(cats[cat])]
                for cat in self.random.choice(len(cats), 2, replace=False)
            )
            of_own += questioned(own[:3], own[3:6])
            of_others += questioned(own[:3], other[:3])
        show("Photos questioned", {"own": np.mean(of_own), "another cat's": np.mean(of_others)})

    def detection(self) -> None:
        photos = [photo for photo in read_labelled(self.data / "faces") if photo.split == "test"]
        pictures = [decode(photo.path.read_bytes()).pixels for photo in photos]
        labelled = [
            (picture, [replace(head, box=head.box.scaled(*picture.size)) for head in photo.heads])
            for picture, photo in zip(pictures, photos, strict=True)
        ]
        show("Detection", detection_scores(self.vision.detector, labelled))

        others = [
            photo.path
            for photo in photos
            if all(head.species is not Species.CAT for head in photo.heads)
        ]
        others += photos_in(self.data / "people/test")
        samples = self.embed({"": [*others, self.pooled.paths[0]]})
        mistaken = samples.points[np.flatnonzero(samples.has_head[:-1])]
        names = [
            decision.name
            for household in draw_households(self.pooled, self.metric, self.rules, Plan())
            for decision in household.roster.decide_each(mistaken)
        ]
        print(f"Not cats: {len(others)} photos, {len(mistaken)} taken for a cat")
        print(f"  named {sum(map(bool, names))} times in all draws")


if __name__ == "__main__":
    bench = Bench(Path(sys.argv[1]), open_vision(Settings.load()))
    parts: dict[str, Callable[[Bench], None]] = {
        "households": Bench.households,
        "conditions": conditions.known_conditions,
        "unseen": conditions.unseen_conditions,
        "mirrors": mirrors.mirrors,
        "gallery_shapes": Bench.gallery_shapes,
        "most_alike": Bench.most_alike,
        "pairs": Bench.pairs,
        "detection": Bench.detection,
        "registration": Bench.registration,
        "albums": Bench.albums,
        "two_cats": Bench.two_cats,
        "hard_photos": Bench.hard_photos,
        "dogs": conditions.dogs,
    }
    for part in sys.argv[2:] or parts:
        parts[part](bench)
