"""The command that measures a model."""

from dataclasses import asdict
from pathlib import Path

from bot.cli.commands.running import Report, open_vision
from bot.settings import Settings
from core.errors import SetupError
from core.evaluation.household import Plan, household_size, household_test
from core.evaluation.pairs import Pairs, PairScores
from core.evaluation.report import report_page
from core.evaluation.samples import embed_photos
from core.images.files import photos_by_animal


def evaluate(report: Report, folder: Path, plan: Plan, page: Path | None) -> None:
    photos = photos_by_animal(folder)
    # Refuses a folder with too few cats before the slow work.
    household_size(photos, plan)
    if page and not page.parent.is_dir():
        raise SetupError(f"The report can't be written: there is no folder {page.parent}.")
    vision = open_vision(Settings.load())
    samples, unreadable = embed_photos(vision, photos, report.track)
    for path, error in unreadable.items():
        report.failure(path, error)

    pairs = Pairs.of(samples, vision.rules)
    sizes = {
        "cats": len(samples.rows_by_cat()),
        "photos": len(samples.paths),
        "cats_registered": household_size(samples.rows_by_cat(), plan),
        "draws": plan.draws,
    }
    shares = {
        "heads_found": float(samples.has_head.mean()),
        **asdict(household_test(samples, vision.metric, vision.rules, plan)),
        **asdict(PairScores.of(pairs, vision.rules)),
    }
    figures = {_label(name): str(number) for name, number in sizes.items()}
    figures |= {_label(name): f"{share:.2%}" for name, share in shares.items()}
    report.result(
        sizes | shares, "\n".join(f"{name:<24}{value:>8}" for name, value in figures.items())
    )
    if page:
        try:
            page.write_text(
                report_page(folder.resolve().name, figures, pairs, vision), "utf-8", "replace"
            )
        except OSError as error:
            raise SetupError(f"The report {page} can't be written: {error.strerror}.") from error


def _label(figure: str) -> str:
    return "AUC" if figure == "auc" else figure.replace("_", " ").capitalize()
