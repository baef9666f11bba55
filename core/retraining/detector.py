"""From labelled photos to a model folder with a new detector or scout."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import ImageOps

from core.errors import PhotoError, SetupError
from core.evaluation.detection import detection_scores
from core.images.files import read_photo
from core.images.photos import decode, to_jpeg
from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.comparison import Comparison
from core.retraining.labels import LabelledPhoto, read_labelled
from core.retraining.options import DetectorJob, ScoutJob
from core.retraining.output import claim_output, keep_from_base
from models.detector import Detector
from models.heads import Species
from models.manifest import BACKGROUND, DETECTOR, EMBEDDER, FILES, SCOUT, SHIPPED, ModelFolder
from models.training.examples import Example

LARGEST_SIDE = 640
VALIDATION_SHARE = 0.1
FEWEST_PHOTOS = 5
EXPORT_CHECK_SIZES = ((320, 256), (192, 320))


def retrain_detector(job: DetectorJob | ScoutJob, watcher: Watcher) -> Comparison:
    base = ModelFolder.open(job.base or SHIPPED)
    training, validation = _split(read_labelled(job.folder), job.seed)
    inputs = [file for photo in training for file in (photo.path, photo.label_file)]
    with claim_output(job, inputs) as checkpoint:
        examples, held_out = _load(training, watcher), _load(validation, watcher)
        if sum(bool(example.heads) for example in examples) < FEWEST_PHOTOS - 1 or not held_out:
            raise SetupError(
                f"Too few photos: training needs {FEWEST_PHOTOS} readable ones with a head."
            )
        seen = {head.species for example in examples for head in example.heads}
        if unseen := [species for species in Species if species not in seen]:
            watcher.remark(
                f"No {' or '.join(unseen)} is labelled, so the detector may forget those."
            )

        checks = [np.asarray(held_out[0].open().resize(size)) for size in EXPORT_CHECK_SIZES]
        # Importing torch takes seconds, so bad input is refused before it.
        from models.training import detector, export
        from models.training.loop import Run

        def run(steps: int) -> Run:
            return Run(job.steps or steps, job.seed, checkpoint, watcher.track)

        if isinstance(job, ScoutJob):
            scout = detector.train_scout(examples, run(detector.SCOUT_STEPS))
            export_error = export.export_scout(scout, checks, job.out / SCOUT)
            keep_from_base(base.path, job.out, *FILES)
        else:
            start = None if job.is_full else base.path / DETECTOR
            steps = detector.FURTHER_STEPS if start else detector.FULL_STEPS
            network = detector.train_detector(start, examples, run(steps))
            export_error = export.export_detector(network, checks, job.out / DETECTOR)
            # Without the base's scout, which would overrule what the detector has just learned.
            keep_from_base(base.path, job.out, EMBEDDER, BACKGROUND)
        kept = base.manifest
        model = ModelFolder.describe(job.out, kept.detector, kept.embedder, kept.rules)
        model.save()

    new, shipped = (
        _scores(Vision(folder).detector, held_out, watcher)
        for folder in (model, ModelFolder.open(SHIPPED))
    )
    return Comparison(f"{len(held_out)} validation photos", new, shipped, export_error)


def _split(
    photos: list[LabelledPhoto], seed: int
) -> tuple[list[LabelledPhoto], list[LabelledPhoto]]:
    training = [photo for photo in photos if photo.split == "train"]
    if validation := [photo for photo in photos if photo.split == "val"]:
        return training, validation
    shuffled = [training[row] for row in np.random.default_rng(seed).permutation(len(training))]
    held_out = max(1, round(VALIDATION_SHARE * len(training)))
    return shuffled[held_out:], shuffled[:held_out]


def _load(photos: Sequence[LabelledPhoto], watcher: Watcher) -> list[Example]:
    examples = []
    for photo in watcher.track(photos, "Reading photos"):
        try:
            picture = decode(read_photo(photo.path), LARGEST_SIDE).pixels
        except PhotoError as error:
            watcher.skip(photo.path, error)
            continue
        if max(picture.size) > LARGEST_SIDE:
            picture = ImageOps.contain(picture, (LARGEST_SIDE, LARGEST_SIDE))
        heads = [replace(head, box=head.box.scaled(*picture.size)) for head in photo.heads]
        examples.append(Example(to_jpeg(picture), heads))
    return examples


def _scores(detector: Detector, examples: list[Example], watcher: Watcher) -> dict[str, float]:
    photos = ((example.open(), example.heads) for example in watcher.track(examples, "Comparing"))
    return detection_scores(detector, photos)
