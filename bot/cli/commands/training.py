"""Runs a training, and says how its result compares with the shipped model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec

from bot.cli.commands.running import Report, reporting
from core.errors import SetupError
from core.retraining.comparison import Comparison
from core.retraining.options import DetectorJob, EmbedderJob, Job, Method, ScoutJob
from models.training.errors import TrainingError

TRAIN_EXTRA = ("onnx", "pytorch_metric_learning", "timm", "torch", "ultralytics", "yaml")
LOOKALIKE_LABELS = {
    "closest_in_group": "Closest photo is of the same subfolder",
    "same_person": "Best pet in the same person's top 10",
    "other_person": "Best pet in another's top 10 (lower is better)",
    "commonest_pet": "Photos that get the commonest pet (lower is better)",
}


def run_training(job: EmbedderJob | DetectorJob | ScoutJob, as_json: bool) -> None:
    with _training(as_json) as report:
        from core.retraining.detector import retrain_detector
        from core.retraining.embedder import retrain_embedder

        if isinstance(job, DetectorJob | ScoutJob):
            comparison = retrain_detector(job, report)
        else:
            if job.method is Method.PUBLISHED:
                report.remark("The preset uses ResNet50 in place of the published ResNet50V2.")
            comparison = retrain_embedder(job, report)
        fields = {"out": str(job.out), **asdict(comparison), "worse": comparison.worse}
        table = _table(comparison.measured_on, comparison.new, comparison.shipped, 28)
        report.result(fields, "\n".join([*table, _conclusion(comparison), _how_to_use(job)]))


def run_lookalike_training(job: Job, as_json: bool) -> None:
    with _training(as_json) as report:
        from core.retraining.lookalike import retrain_lookalike

        measured_on, new, shipped = retrain_lookalike(job, report)
        lines = [
            *_table(measured_on, new, shipped, 52),
            "Only the eye can tell whether its matches look alike: try both on a few selfies.",
            _how_to_use(job),
        ]
        fields = {"measured_on": measured_on, "new": new, "shipped": shipped}
        report.result({"out": str(job.out), **fields}, "\n".join(lines))


@contextmanager
def _training(as_json: bool) -> Iterator[Report]:
    with reporting(as_json) as report:
        if not all(map(find_spec, TRAIN_EXTRA)):
            raise SetupError(
                "Training needs the train extra. In the whichcat checkout, with its environment "
                'active, run: pip install ".[train]"'
            )
        try:
            yield report
        except TrainingError as error:
            raise SetupError(str(error)) from error


def _table(
    measured_on: str, new: dict[str, float], shipped: dict[str, float], width: int
) -> list[str]:
    lines = [f"{'On ' + measured_on:<{width}}{'new':>8}{'shipped':>10}"]
    for figure, share in new.items():
        label = LOOKALIKE_LABELS.get(figure) or _label(figure).capitalize()
        lines.append(f"{label:<{width}}{share:>8.1%}{shipped[figure]:>10.1%}")
    return lines


def _how_to_use(job: Job) -> str:
    return f"To use it: WHICHCAT_MODELS={job.out} whichcat serve"


def _conclusion(comparison: Comparison) -> str:
    worse, better = (
        ", ".join(map(_label, figures)) for figures in (comparison.worse, comparison.better)
    )
    if worse and better:
        return (
            f"The new model is worse than the shipped one at: {worse}. It is better at: {better}."
        )
    if worse:
        return f"The new model is worse than the shipped one at: {worse}. Keep the shipped one."
    if better:
        return f"The new model is better than the shipped one at: {better}."
    return "The new model does about as well as the shipped one."


def _label(figure: str) -> str:
    return figure.replace("_", " ")
