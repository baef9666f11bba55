"""Runs a training, and says how its result compares with the shipped model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.util import find_spec

from bot.cli.report import Report
from bot.cli.running import reporting
from core.errors import SetupError
from core.retraining.comparison import Comparison
from core.retraining.options import DetectorJob, EmbedderJob, Method
from models.training.errors import TrainingError

TRAIN_EXTRA = ("onnx", "pytorch_metric_learning", "timm", "torch", "ultralytics", "yaml")


@contextmanager
def training(as_json: bool) -> Iterator[Report]:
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


def run_training(job: EmbedderJob | DetectorJob, as_json: bool) -> None:
    with training(as_json) as report:
        from core.retraining.detector import retrain_detector
        from core.retraining.embedder import retrain_embedder

        if isinstance(job, DetectorJob):
            comparison = retrain_detector(job, report)
        else:
            if job.method is Method.PUBLISHED:
                report.remark("The preset uses ResNet50 in place of the published ResNet50V2.")
            comparison = retrain_embedder(job, report)
        fields = {"out": str(job.out), **asdict(comparison), "worse": comparison.worse}
        serving = f"To use it: WHICHCAT_MODELS={job.out} whichcat serve"
        report.result(fields, "\n".join([*_table(comparison), _conclusion(comparison), serving]))


def _table(comparison: Comparison) -> list[str]:
    return [
        f"{'On ' + comparison.measured_on:<28}{'new':>8}{'shipped':>10}",
        *(
            f"{_label(figure).capitalize():<28}{share:>8.1%}{comparison.shipped[figure]:>10.1%}"
            for figure, share in comparison.new.items()
        ),
    ]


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
