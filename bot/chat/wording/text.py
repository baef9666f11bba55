"""Marks sentences for gettext. They are translated only when their reader's language is known."""

import gettext
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

DOMAIN = "whichcat"
LOCALES = Path(__file__).parents[2] / "locales"
ENGLISH = "en"

Render = Callable[[gettext.NullTranslations], str]


class Text(str):
    """Reads as English, as the command line wants it, and can say itself in another language.

    Any operation of `str` gives a plain `str`, which the type checker keeps out of a reply.
    """

    render: Render

    def __new__(cls, render: Render) -> Self:
        text = super().__new__(cls, render(gettext.NullTranslations()))
        text.render = render
        return text

    def __getnewargs__(self) -> tuple[Any, ...]:
        """Lets `copy` make one."""
        return (self.render,)

    def to(self, language: str) -> str:
        return self.render(gettext.translation(DOMAIN, LOCALES, [language], fallback=True))


def _(sentence: str, /, **values: object) -> Text:
    return _filled(lambda catalogue: catalogue.gettext(sentence), values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> Text:
    """Only for a sentence that shows its count: in some languages 21 takes the singular."""
    values["count"] = f"{count:,}"
    return _filled(lambda catalogue: catalogue.ngettext(singular, plural, count), values)


def layout(pattern: str, /, **values: object) -> Text:
    """For a pattern without words."""
    return _filled(lambda _catalogue: pattern, values)


def verbatim(text: str) -> Text:
    """For a name, and whatever else is the same in every language."""
    return Text(lambda _catalogue: text)


def join(separator: str, parts: Iterable[Text | None]) -> Text:
    kept = [part for part in parts if part is not None]
    return Text(lambda catalogue: separator.join(part.render(catalogue) for part in kept))


def sentences(*parts: Text | None) -> Text:
    return join(" ", parts)


def _filled(pattern: Render, values: dict[str, object]) -> Text:
    def render(catalogue: gettext.NullTranslations) -> str:
        inner = {key: it.render(catalogue) for key, it in values.items() if isinstance(it, Text)}
        return pattern(catalogue).format_map(values | inner)

    return Text(render)


BLANK = verbatim("")
