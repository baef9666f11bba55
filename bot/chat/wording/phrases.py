"""Lists, times and stock sentences."""

import time
from collections.abc import Mapping

from bot.chat.wording.text import Text, _, ngettext, sentences
from core import limits

SEND_A_PHOTO = _("Send me a photo, and I'll say which cat it is.")
NOW_SEND_A_PHOTO = _("Now send me any photo, and I'll say which cat it is.")
HOW_TO_REGISTER = _("To teach me a cat, send /register and its name with a few photos.")
NO_CATS_YET = sentences(_("No cats are registered here yet."), HOW_TO_REGISTER)
JUST_NOW = _("just now")


def ago(moment: float, just_now: Text = JUST_NOW) -> Text:
    seconds = max(0, int(time.time() - moment))
    if days := seconds // limits.SECONDS_A_DAY:
        return ngettext("{count} day ago", "{count} days ago", days)
    if hours := seconds // (60 * 60):
        return ngettext("{count} hour ago", "{count} hours ago", hours)
    if minutes := seconds // 60:
        return ngettext("{count} minute ago", "{count} minutes ago", minutes)
    return just_now


def about_photos(problems: Mapping[Text, list[int]], photos: int) -> list[Text]:
    """A line for each problem, with the numbers of its photos if the message had several."""
    if photos == 1:
        return list(problems)
    return [
        about_photo(numbers[0], problem)
        if len(numbers) == 1
        else _("Photos {numbers}: {problem}", numbers=", ".join(map(str, numbers)), problem=problem)
        for problem, numbers in problems.items()
    ]


def about_photo(number: int, problem: Text) -> Text:
    return _("Photo {number}: {problem}", number=number, problem=problem)
