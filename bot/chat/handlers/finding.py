"""Finds the cats that a command names, and says what to do when it can't."""

import re
from collections.abc import Callable, Sequence

from bot.chat.actions import RunCommand, ShowList
from bot.chat.exchange import Exchange, Offer
from bot.chat.wording.phrases import NO_CATS_YET
from bot.chat.wording.text import Text, _, sentences, verbatim
from core import limits
from core.entities import Cat
from core.errors import NameTooLongError
from core.names import clean_name, name_key, similar_names

# From the surest to the least sure. A slash command's two options arrive as two lines.
SEPARATORS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"\n", r"->|=>|→", r"[,，、]", r"\s(?:to|into)\s", r"\s+")  # noqa: RUF001
]
LONGEST_PAIR = 3 * limits.NAME_CHARACTERS


async def named_cat(exchange: Exchange, question: Text) -> Cat | None:
    """For a command that takes one name. None once the person has been asked instead."""
    typed = exchange.message.argument
    cats = await exchange.app.galleries.all_cats(exchange.gallery)
    if cats and not name_key(typed):
        await exchange.ask_for_text(question)
        return None
    return await known_cat(exchange, cats, typed)


async def known_cat(
    exchange: Exchange, cats: Sequence[Cat], typed: str, argument_with: Callable[[str], str] = str
) -> Cat | None:
    """None once the person has been told. `argument_with` puts another name in the command."""
    if not cats:
        await exchange.reply(NO_CATS_YET)
        return None
    if cat := cat_called(cats, name := clean_name(typed)):
        return cat
    similar = similar_names(name, (cat.name for cat in cats))
    command = exchange.message.command or ""
    offers: list[Offer] = [] if similar else [(_("List the cats"), ShowList(of="cats"))]
    for meant in map(argument_with, similar):
        # The label spells out the command, which may be one that forgets the cat.
        label = verbatim(f"/{command} {', '.join(meant.splitlines())}")
        offers.append((label, RunCommand(command=command, argument=meant)))
    await exchange.reply(no_such_cat(name, similar), offers=offers)
    return None


def no_such_cat(name: str, similar: list[str]) -> Text:
    guess = _("Did you mean {name}?", name=similar[0]) if similar else None
    if others := ", ".join(similar[:-1]):
        guess = _("Did you mean {others} or {last}?", others=others, last=similar[-1])
    return sentences(_("I don't know a cat called {name}.", name=name), guess)


def cat_called(cats: Sequence[Cat], name: str) -> Cat | None:
    key = name_key(name)
    return next((cat for cat in cats if name_key(cat.name) == key), None)


def readings_of_pair(typed: str, cats: Sequence[Cat], *, both_known: bool) -> list[tuple[str, str]]:
    """The best ways to read two names, which may themselves hold spaces and commas."""
    if len(typed) > LONGEST_PAIR:
        raise NameTooLongError
    known = {name_key(cat.name) for cat in cats}
    for separator in SEPARATORS:
        splits = [
            (first, second)
            for found in separator.finditer(typed)
            if name_key(first := typed[: found.start()])
            and name_key(second := typed[found.end() :])
        ]
        fits = [
            (name_key(first) in known) + (both_known and name_key(second) in known)
            for first, second in splits
        ]
        if splits:
            return [split for split, fit in zip(splits, fits, strict=True) if fit == max(fits)]
    return []
