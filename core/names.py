"""Cats' names: how they are tidied, and when two spellings are one cat."""

import unicodedata

from core import limits
from core.errors import NameTooLongError, NoNameError

# These join emoji and shape Persian and Indic letters; other format characters only hide or
# reorder text.
JOINERS = "\u200c\u200d"
FLAG_TAGS = range(0xE0020, 0xE0080)
VARIATION_SELECTORS = "\ufe0e\ufe0f"
PHONE_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def clean_name(typed: str) -> str:
    visible = "".join(filter(_belongs_in_name, typed))
    name = unicodedata.normalize("NFC", " ".join(visible.split()))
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


def _belongs_in_name(character: str) -> bool:
    return (
        character.isspace()
        or character in JOINERS
        or ord(character) in FLAG_TAGS
        or unicodedata.category(character) not in {"Cc", "Cf", "Cs"}
    )
