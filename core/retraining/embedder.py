"""From a folder of photos for each animal to a model folder with a new embedder."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from core.errors import SetupError
from core.evaluation.household import Plan, household_test
from core.evaluation.samples import embed_photos
from core.images.files import photos_by_animal, photos_in
from core.progress import Watcher
from core.recognition.vision import Vision
from core.retraining.animals import Crop, check_enough, crop_heads, mostly_cats, split
from core.retraining.calibration import Material, calibrate
from core.retraining.comparison import Comparison
from core.retraining.options import EmbedderJob, LossName, Method
from core.retraining.output import claim_output, keep_from_base
from models.heads import Species
from models.manifest import BACKGROUND, DETECTOR, SCOUT, SHIPPED, ModelFolder

COMPARED = ("named_right", "named_wrong", "strangers_named", "closest_first")


def retrain_embedder(job: EmbedderJob, watcher: Watcher) -> Comparison:
    _check_options(job)
    base = ModelFolder.open(job.base or SHIPPED)
    photos = photos_by_animal(job.folder)
    given_validation = photos_by_animal(job.validation) if job.validation else None
    background_photos = photos_in(job.background) if job.background else []
    if job.background and not background_photos:
        raise SetupError(f"{job.background} has no photos in it.")
    check_enough(
        *((photos, given_validation) if given_validation else split(photos, list(photos), job.seed))
    )

    inputs = [path for paths in photos.values() for path in paths] + background_photos
    with claim_output(job, inputs) as checkpoint:
        vision = Vision(base)
        training = crop_heads(vision, photos, watcher)
        if given_validation:
            validation = crop_heads(vision, given_validation, watcher)
        else:
            training, validation = split(training, mostly_cats(training), job.seed)
        validation = {cat: validation[cat] for cat in mostly_cats(validation)}
        check_enough(training, validation)
        background = crop_heads(vision, {"": background_photos}, watcher).get("", [])

        # Importing torch takes seconds, so bad input is refused before it.
        from core.retraining.fitting import PUBLISHED_RULES, fit_embedder
        from models.training.embedder_networks import PUBLISHED_NUMBERS

        settings, export_error, carried_over = fit_embedder(
            job, base, list(training.values()), background, checkpoint, watcher
        )
        keep_from_base(base.path, job.out, *{DETECTOR, SCOUT}.intersection(base.files))
        detector = base.manifest.detector
        if job.method is Method.PUBLISHED:
            np.save(job.out / BACKGROUND, np.zeros((0, PUBLISHED_NUMBERS), np.float16))
            model = ModelFolder.describe(job.out, detector, settings, PUBLISHED_RULES)
            model.save()
        else:
            seen = [crop for crops in [*training.values(), background] for crop in crops]
            cats = [crop.path for crop in seen if crop.species is Species.CAT]
            material = Material(_paths(validation), background=carried_over or [cats])
            model = calibrate(job.out, detector, settings, material, watcher)

    return Comparison(
        f"{len(validation)} validation cats",
        new=_scores(model, validation, watcher),
        shipped=_scores(ModelFolder.open(SHIPPED), validation, watcher),
        export_error=export_error,
    )


def _check_options(job: EmbedderJob) -> None:
    if job.alpha is not None and job.chosen_loss is not LossName.TRIPLET:
        raise SetupError(
            "--alpha weighs the triplet loss's regulariser, so it needs --loss triplet."
        )
    if job.background and job.method is not Method.FULL:
        raise SetupError("--background is for --full training only.")


def _paths(cats: dict[str, list[Crop]]) -> dict[str, list[Path]]:
    return {cat: [crop.path for crop in crops] for cat, crops in cats.items()}


def _scores(model: ModelFolder, cats: dict[str, list[Crop]], watcher: Watcher) -> dict[str, float]:
    vision = Vision(model)
    samples, _ = embed_photos(vision, _paths(cats), watcher.track)
    scores = asdict(household_test(samples, vision.metric, vision.rules, Plan().within(samples)))
    return {figure: scores[figure] for figure in COMPARED}
