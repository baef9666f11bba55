"""The command that compares two photos. It needs no gallery."""

from pathlib import Path

from bot import shapes
from bot.chat.wording.errors import explain
from bot.chat.wording.results import LIKENESS, describe_pair
from bot.cli.report import Report, about
from bot.cli.running import open_vision
from bot.settings import Settings
from core.errors import NoHeadError, NotACatError, PhotoError
from core.files import read_photo
from core.verification import Likeness, main_cat, verify


def verify_pair(report: Report, photos: tuple[str, str]) -> None:
    vision = open_vision(Settings.load())
    portraits, reasons = [], []
    for photo in photos:
        try:
            portraits.append(main_cat(vision, read_photo(Path(photo))))
        except PhotoError as error:
            report.failure(photo, error)
        except (NoHeadError, NotACatError) as error:
            reasons.append(about(photo, explain(error)))
    if report.has_failed:
        return
    for reason in reasons:
        report.remark(reason)
    found = None if reasons else verify(vision, portraits[0], portraits[1])
    said = describe_pair(found) if found else LIKENESS[Likeness.UNSURE]
    report.result(shapes.verification(found), said)
