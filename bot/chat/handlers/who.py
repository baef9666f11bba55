"""Answers photos with the names of their cats."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace

from bot.chat.actions import ShowFace
from bot.chat.exchange import Exchange, Offer
from bot.chat.handlers.cats import sheet_of
from bot.chat.handlers.face_offers import offers_for
from bot.chat.messages import Reply
from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import A_SPECIES, SEND_A_PHOTO, about_photos, count
from bot.chat.wording.results import REFLECTION, describe
from core import drawing, limits
from core.anchors import ANCHORS
from core.errors import NoHeadError, PhotoError, ZipIsNoPhotoError
from core.files import PhotoSource
from core.naming import Answer
from core.photos import Photo
from core.sightings import Seen
from core.transfer.sources import is_zip
from core.vote import Verdict
from models.heads import Species

MOST_BUTTONS = 12
MOST_RETURNING = 3


@dataclass(slots=True)
class _Findings:
    """Of all the photos of a message. Of several, only the heads stay in memory."""

    seen: list[Seen] = field(default_factory=list)
    problems: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    only_photo: Photo | None = None
    is_crowded: bool = False
    has_reflection: bool = False
    is_gallery_empty: bool = False


async def who(exchange: Exchange) -> None:
    photos = exchange.photos
    if not photos:
        await exchange.ask_for_photos(SEND_A_PHOTO)
        return
    found = _Findings()
    for number, photo in enumerate(photos, 1):
        if problem := await _look(exchange, photo, found):
            found.problems[problem].append(number)
    is_asked = exchange.message.is_for_bot
    problems = about_photos(found.problems, len(photos)) if is_asked else []
    if problems and not found.seen:
        await exchange.reply("\n".join(problems))
    opening = [f"I got {len(photos)} photos.", *problems] if len(photos) > 1 else []
    for start in range(0, len(found.seen), limits.HEADS_IN_PHOTO):
        faces = found.seen[start : start + limits.HEADS_IN_PHOTO]
        await _name_cats(
            exchange, found, dict(enumerate(faces, start + 1)), [] if start else opening
        )


async def show_face(exchange: Exchange, action: ShowFace) -> None:
    picture = await sheet_of(exchange, [action.head, *action.earlier])
    await exchange.reply(action.text, picture, action.offers)


async def _look(exchange: Exchange, photo: PhotoSource, found: _Findings) -> str | None:
    """Gives the reason if the photo shows no cat."""
    app = exchange.app
    try:
        if is_zip(file := await photo()):
            raise ZipIsNoPhotoError
        answer = await app.naming.who(exchange.gallery, file)
    except PhotoError as error:
        return explain(error)
    if not (seen := await app.sightings.record(exchange.gallery, answer, exchange.message.sender)):
        return _why_no_cat(answer)
    if len(exchange.message.photos) == 1:
        found.only_photo = answer.photo
    found.seen += seen
    found.is_gallery_empty = answer.is_gallery_empty
    found.has_reflection |= bool(answer.reflections)
    found.is_crowded |= bool(answer.faces_left_out) and len(seen) == limits.HEADS_IN_PHOTO
    return None


async def _name_cats(
    exchange: Exchange, found: _Findings, faces: dict[int, Seen], opening: list[str]
) -> None:
    faces = _with_few_returning(faces)
    is_alone = len(found.seen) == 1
    lines = [
        _line(seen) if is_alone else f"{number}. {_line(seen)}" for number, seen in faces.items()
    ]
    advice = _advice(found, list(faces.values()))
    text = "\n".join([*opening, *lines, *([""] if advice else []), *advice])
    # In this order, the picture is drawn while the buttons' commit waits for the disk.
    buttons, picture = await asyncio.gather(
        exchange.buttons(_offers(faces, is_alone, found.is_gallery_empty)),
        _picture(exchange, found, faces),
    )
    await exchange.send(Reply(text, picture, buttons))


def _with_few_returning(faces: dict[int, Seen]) -> dict[int, Seen]:
    """An album of one stranger gets one offer, on its last face, which covers the others."""
    covered: set[int] = set()
    returning: list[int] = []
    for number, seen in reversed(faces.items()):
        if seen.earlier and seen.head not in covered and len(returning) < MOST_RETURNING:
            returning.append(number)
            covered.update(seen.earlier)
    return {
        number: seen if number in returning else replace(seen, earlier=())
        for number, seen in faces.items()
    }


def _line(seen: Seen) -> str:
    if not seen.earlier:
        return describe(seen.face)
    where = "photos" if len(seen.earlier) > 1 else "photo"
    return f"{describe(seen.face)} I think I have seen it before, in the small {where}."


async def _picture(exchange: Exchange, found: _Findings, faces: dict[int, Seen]) -> bytes:
    app = exchange.app
    earlier = {
        number: await app.galleries.portraits(exchange.gallery, list(seen.earlier))
        for number, seen in faces.items()
        if seen.earlier
    }
    # Its pixels must not stay in memory while a slow platform takes the reply.
    photo, found.only_photo = found.only_photo, None
    if photo:
        boxes = [(seen.face.head.box, seen.face.decision.verdict) for seen in faces.values()]
        return await app.worker.finish(drawing.boxed, photo.pixels, boxes, earlier)
    portraits = [seen.portrait for seen in faces.values()]
    return await app.worker.finish(drawing.sheet_of_stored, portraits, min(faces), earlier)


def _offers(faces: dict[int, Seen], is_alone: bool, is_gallery_empty: bool) -> list[Offer]:
    each = {
        number: offers_for(seen, is_gallery_empty=is_gallery_empty)
        for number, seen in faces.items()
    }
    if sum(map(len, each.values())) <= MOST_BUTTONS:
        return [
            (label if is_alone else f"{number}: {label}", action)
            for number, offers in each.items()
            for label, action in offers
        ]
    return [
        (
            f"Cat {number}",
            ShowFace(head=seen.head, earlier=seen.earlier, text=_line(seen), offers=each[number]),
        )
        for number, seen in faces.items()
    ]


def _advice(found: _Findings, faces: list[Seen]) -> list[str]:
    lines = [REFLECTION] if found.has_reflection else []
    if found.is_crowded:
        lines.append(
            f"I answer for {limits.HEADS_IN_PHOTO} heads at most. Crop the photo for the rest."
        )
    decisions = [seen.face.decision for seen in faces]
    suggested = [decision.suggested[0] for decision in decisions if len(decision.suggested) == 1]
    if thin := next((cat for cat in suggested if cat.anchors < ANCHORS), None):
        lines.append(
            f"I know {thin.name} from only {count(thin.anchors, 'distinct photo')}. "
            f"More photos help: /register {thin.name}"
        )
    if found.is_gallery_empty:
        lines.append(
            "No cats are registered here yet. "
            "Name this one below, or send /register and a name with a few photos."
        )
    elif any(decision.verdict is not Verdict.MATCH for decision in decisions):
        lines.append("Tell me below, and I'll know it better next time.")
    return lines


def _why_no_cat(answer: Answer) -> str:
    if not answer.faces:
        return explain(NoHeadError())
    species = answer.faces[0].head.species
    only_cats = "I never identify people" if species is Species.HUMAN else "I only name cats"
    return (
        f"I see {A_SPECIES[species]} but no cat, and {only_cats}. "
        "Send the photo with /lookalike to find the pets that look most alike."
    )
