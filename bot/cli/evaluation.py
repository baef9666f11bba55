"""The command that measures a model."""

from dataclasses import asdict
from pathlib import Path

from bot.cli.report import Report
from bot.cli.running import open_vision
from bot.settings import Settings
from core.evaluation.household import Plan, household_test
from core.evaluation.samples import embed_photos
from core.files import photos_by_animal


def evaluate(report: Report, folder: Path, plan: Plan) -> None:
    vision = open_vision(Settings.load())
    samples, unreadable = embed_photos(vision, photos_by_animal(folder), report.track)
    for path, error in unreadable.items():
        report.failure(path, error)
    shares = asdict(household_test(samples, vision.metric, vision.rules, plan))
    shares["heads_found"] = float(samples.has_head.mean())
    sizes = {"cats": len(samples.rows_by_cat()), "photos": len(samples.paths), "draws": plan.draws}
    lines = [", ".join(f"{number} {what}" for what, number in sizes.items())]
    lines += [
        f"{name.replace('_', ' ').capitalize():<20}{share:>8.2%}" for name, share in shares.items()
    ]
    report.result(sizes | shares, "\n".join(lines))
