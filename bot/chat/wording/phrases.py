"""Counts, lists, times and stock sentences."""

import time
from collections.abc import Mapping

from core import limits
from models.heads import Species

SEND_A_PHOTO = "Send me a photo, and I'll say which cat it is."
NOW_SEND_A_PHOTO = "Now send me any photo, and I'll say which cat it is."
HOW_TO_REGISTER = "To teach me a cat, send /register and its name with a few photos."
NO_CATS_YET = f"No cats are registered here yet. {HOW_TO_REGISTER}"
A_SPECIES = {Species.CAT: "a cat", Species.DOG: "a dog", Species.HUMAN: "a person"}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", limits.SECONDS_A_DAY), ("hour", 60 * 60), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def about_photos(problems: Mapping[str, list[int]], photos: int) -> list[str]:
    """A line for each problem, with the numbers of its photos if the message had several."""
    if photos == 1:
        return list(problems)
    return [
        f"Photo{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}: {problem}"
        for problem, numbers in problems.items()
    ]
