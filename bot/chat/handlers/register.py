"""Registers photos, and asks about the heads that may be a mistake."""

from collections import defaultdict

from bot.chat.actions import GiveHead, RunCommand
from bot.chat.exchange import Exchange, Offer
from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import about_photos
from bot.chat.wording.results import explain_doubt, summary, what_next
from bot.chat.wording.text import Text, _, join, sentences
from core.errors import WhichcatError
from core.galleries.registration import AlreadyThere, Doubted, Registration
from core.images import drawing
from core.names import clean_name, name_key, similar_names
from core.recognition.doubts import Doubt, LikeAnotherCat, RegisteredAs, SeveralCats

# Discord shows 25 buttons at most.
MOST_OFFERS = 24
LIKENESS_OF_A_TYPO = 0.8


async def register(exchange: Exchange) -> None:
    registry, gallery = exchange.app.registry, exchange.gallery
    if not exchange.photos and not name_key(exchange.message.argument):
        await exchange.ask_for_text(_("What is the cat's name?"))
        return
    name, actor = clean_name(exchange.message.argument), await exchange.actor()
    if not exchange.photos:
        await registry.require_open(gallery, name, actor)
        await exchange.ask_for_photos(
            _("Now send me a few photos of {name}, together in one message.", name=name)
        )
        return
    result = await registry.register(gallery, name, exchange.photos, actor=actor)
    ids = {cat.name: cat.id for cat in await exchange.app.galleries.cats(gallery)}
    problems, portraits, offers = _problems(result, ids)

    lines = [summary(result)] if result.added or AlreadyThere() in result.outcomes else []
    lines += about_photos(problems, len(result.outcomes)) or [what_next(result)]
    if result.added and result.added == result.photos:
        others = (other for other in ids if other != result.name)
        for other in similar_names(name, others, LIKENESS_OF_A_TYPO)[:1]:
            lines.append(_("I also know a {other}. Did you mean that cat?", other=other))
            both = RunCommand(command="merge", argument=f"{result.name}\n{other}")
            offers.append((_("I meant {other}", other=other), both))
    sheet = await exchange.app.worker.run(drawing.sheet_of_stored, portraits) if portraits else None
    await exchange.reply(join("\n", lines), sheet, offers)


def _problems(
    result: Registration, ids: dict[str, int]
) -> tuple[dict[Text, list[int]], list[bytes], list[Offer]]:
    """Each problem with its photos' numbers, and the heads in doubt with their buttons."""
    problems: dict[Text, list[int]] = defaultdict(list)
    portraits: list[bytes] = []
    offers: list[Offer] = []
    for photo, outcome in enumerate(result.outcomes, 1):
        if isinstance(outcome, WhichcatError):
            problems[explain(outcome)].append(photo)
        elif isinstance(outcome, Doubted):
            doubt = outcome.doubt
            question = explain_doubt(doubt, result.name)
            names = (
                [result.name, doubt.name] if isinstance(doubt, LikeAnotherCat) else [result.name]
            )
            if len(offers) + len(names) * len(outcome.portraits) > MOST_OFFERS:
                problems[sentences(question, _("Send it on its own."))].append(photo)
                continue
            problems[sentences(question, _next_step(doubt, result.name))].append(photo)
            for head, portrait in outcome.portraits.items():
                portraits.append(portrait)
                for name in names:
                    action = GiveHead(
                        head=head, was=outcome.owner, cat=ids.get(name, name), is_confirmation=False
                    )
                    label = _("{number} is {name}", number=len(portraits), name=name)
                    offers.append((label, action))
    return problems, portraits, offers


def _next_step(doubt: Doubt, name: str) -> Text:
    match doubt:
        case SeveralCats():
            return _("Pick the right one below, or send a photo of {name} alone.", name=name)
        case RegisteredAs():
            return _("To move it to {name}, press its button.", name=name)
        case _:
            return _("To add it to {name} anyway, press its button.", name=name)
