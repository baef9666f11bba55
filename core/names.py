"""Cats' names: how they are tidied, and when two spellings are one cat."""

import difflib
import unicodedata
from collections.abc import Iterable

from core import limits
from core.errors import NameTooLongError, NoNameError

# These join emoji and shape Persian and Indic letters; other format characters only hide or
# reorder text.
JOINERS = "\u200c\u200d"
FLAG_TAGS = range(0xE0020, 0xE0080)
VARIATION_SELECTORS = "\ufe0e\ufe0f"
PHONE_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
MOST_SIMILAR = 3


def printable(text: str) -> str:
    """On one line, and without the characters that hide or reorder text."""
    visible = "".join(filter(_belongs_in_name, text))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def clean_name(typed: str) -> str:
    name = printable(typed)
    if not name_key(name):
        raise NoNameError
    if len(name) > limits.NAME_CHARACTERS:
        raise NameTooLongError
    return name


def name_key(name: str) -> str:
    """Equal for spellings that differ in letter case, spacing or Unicode form. Keys are stored."""
    shown = "".join(
        character
        for character in filter(_belongs_in_name, name)
        if character not in JOINERS + VARIATION_SELECTORS
    )
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", shown).casefold())
    return " ".join(folded.translate(PHONE_QUOTES).split())


def similar_names(typed: str, names: Iterable[str], likeness: float = 0.6) -> list[str]:
    """What a mistyped or shortened name may mean, likeliest first."""
    wanted = name_key(typed)[: 2 * limits.NAME_CHARACTERS]
    by_key = {name_key(name): name for name in names}
    close = difflib.get_close_matches(wanted, by_key, MOST_SIMILAR, likeness)
    longer = [key for key in by_key if f" {wanted} " in f" {key} " and key not in close]
    return [by_key[key] for key in (close + longer)[:MOST_SIMILAR]]


def _belongs_in_name(character: str) -> bool:
    return (
        character.isspace()
        or character in JOINERS
        or ord(character) in FLAG_TAGS
        or unicodedata.category(character) not in {"Cc", "Cf", "Cs"}
    )
