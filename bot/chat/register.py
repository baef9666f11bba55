"""Registers photos, and asks about the heads that may be a mistake."""

from collections import defaultdict

from bot.chat.exchange import Exchange, GiveHead, Offer
from bot.chat.wording import FLAWS, count, explain
from core import drawing
from core.anchors import ANCHORS
from core.doubts import Doubt, LikeAnotherCat, RegisteredAs, SeveralCats, UnlikeItsCat
from core.errors import WhichcatError
from core.flaws import Flaw
from core.names import clean_name
from core.photos import from_jpeg
from core.registration import AlreadyThere, Doubted, Registration

# Discord shows 25 buttons at most.
MOST_OFFERS = 20


async def register(exchange: Exchange) -> None:
    message = exchange.message
    name = clean_name(message.argument)
    if not exchange.photos:
        await exchange.ask_for_photos(
            f"Now send me a few photos of {name}, together in one message."
        )
        return
    result = await exchange.app.registry.register(
        message.gallery, name, exchange.photos, sender=message.sender
    )

    problems: dict[str, list[int]] = defaultdict(list)
    portraits: list[bytes] = []
    offers: list[Offer] = []
    for photo, outcome in enumerate(result.outcomes, 1):
        if isinstance(outcome, WhichcatError):
            problems[explain(outcome)].append(photo)
        elif isinstance(outcome, Doubted):
            question = explain_doubt(outcome.doubt, result.name)
            if len(offers) + len(outcome.portraits) > MOST_OFFERS:
                problems[f"{question} Send it on its own."].append(photo)
                continue
            problems[f"{question} {_next_step(outcome.doubt, result.name)}"].append(photo)
            for head, portrait in outcome.portraits.items():
                portraits.append(portrait)
                label = f"{len(portraits)} is {result.name}"
                offers.append((label, GiveHead(head=head, name=result.name)))

    lines = [summary(result)] if result.added or AlreadyThere() in result.outcomes else []
    for problem, photos in problems.items():
        which = f"Photo{'s' * (len(photos) > 1)} {', '.join(map(str, photos))}: "
        lines.append(which + problem if len(result.outcomes) > 1 else problem)
    if not problems:
        lines.append(_what_next(result))
    sheet = await exchange.app.worker.run(_sheet, portraits) if portraits else None
    await exchange.reply("\n".join(lines), sheet, offers)


async def give_head(exchange: Exchange, action: GiveHead) -> None:
    message = exchange.message
    result = await exchange.app.registry.confirm(
        message.gallery, action.head, action.name, message.sender
    )
    await exchange.reply(f"{summary(result)}\n{_what_next(result)}")


def summary(result: Registration) -> str:
    if not result.added:
        these = "that photo" if result.outcomes.count(AlreadyThere()) == 1 else "those photos"
        return f"I already have {these} of {result.name}."
    if result.added == result.photos:
        return f"Registered {result.name} with {count(result.added, 'photo')}."
    return (
        f"Registered {count(result.added, 'more photo')} of {result.name}, {result.photos} in all."
    )


def explain_doubt(doubt: Doubt, name: str) -> str:
    match doubt:
        case SeveralCats():
            return f"I see several cats, and I don't know which is {name}."
        case RegisteredAs(other):
            return f"That photo is already registered as {other}."
        case LikeAnotherCat(other):
            return f"That looks like {other}, who is already registered."
        case UnlikeItsCat():
            return f"That doesn't look like the other photos of {name}."
        case Flaw():
            return FLAWS[doubt]


def _next_step(doubt: Doubt, name: str) -> str:
    match doubt:
        case SeveralCats():
            return f"Pick the right one below, or send a photo of {name} alone."
        case RegisteredAs():
            return f"To move it to {name}, press its button."
        case _:
            return f"To add it to {name} anyway, press its button."


def _what_next(result: Registration) -> str:
    if result.photos < ANCHORS:
        return f"More photos help, {ANCHORS} at least: /register {result.name}"
    return "Now send me any photo, and I'll say which cat it is."


def _sheet(portraits: list[bytes]) -> bytes:
    return drawing.contact_sheet([from_jpeg(portrait) for portrait in portraits])
