"""Trains a look-alike function, and sets its figures beside the shipped function's."""

from bot.cli.commands.training import training
from core.retraining.lookalike import retrain_lookalike
from core.retraining.options import Job

LABELS = {
    "closest_in_group": "Closest photo is of the same subfolder",
    "same_person": "Best pet in the same person's top 10",
    "other_person": "Best pet in another's top 10 (lower is better)",
    "commonest_pet": "Photos that get the commonest pet (lower is better)",
}


def run_training(job: Job, as_json: bool) -> None:
    with training(as_json) as report:
        measured_on, new, shipped = retrain_lookalike(job, report)
        lines = [
            f"{'On ' + measured_on:<52}{'new':>8}{'shipped':>10}",
            *(f"{LABELS[figure]:<52}{new[figure]:>8.1%}{shipped[figure]:>10.1%}" for figure in new),
            "Only the eye can tell whether its matches look alike: try both on a few selfies.",
            f"To use it: WHICHCAT_MODELS={job.out} whichcat serve",
        ]
        fields = {"measured_on": measured_on, "new": new, "shipped": shipped}
        report.result({"out": str(job.out), **fields}, "\n".join(lines))
