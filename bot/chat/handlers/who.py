"""Answers photos: which cats they show, or whether two show the same one."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace

from bot.chat.actions import ShowFace
from bot.chat.exchange import Exchange, Offer
from bot.chat.handlers.cats import sheet_of
from bot.chat.handlers.corrections import facts_of, line_for, offers_for
from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import SEND_A_PHOTO, about_photo, about_photos
from bot.chat.wording.results import advice_on, describe_pair
from bot.chat.wording.text import BLANK, Text, _, join, layout, ngettext, sentences
from core import limits
from core.errors import NoHeadError, NotACatError, PhotoError, ZipIsNoPhotoError
from core.galleries.naming import Answer
from core.galleries.sightings import Seen
from core.images import drawing
from core.images.files import PhotoSource
from core.images.photos import Photo
from core.recognition.anchors import ANCHORS
from core.recognition.verification import main_cat, verify
from core.recognition.vote import Caveat
from core.transfer.sources import is_zip
from models.heads import Species

MOST_BUTTONS = 12
MOST_RETURNING = 3


@dataclass(slots=True)
class _Findings:
    """Of all the photos of a message. Of several, only the heads stay in memory."""

    seen: list[Seen] = field(default_factory=list)
    problems: dict[Text, list[int]] = field(default_factory=lambda: defaultdict(list))
    only_photo: Photo | None = None
    is_crowded: bool = False
    reflections: int = 0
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
        await exchange.reply(join("\n", problems))
    received = ngettext("I got {count} photo.", "I got {count} photos.", len(photos))
    opening = [received, *problems] if len(photos) > 1 else []
    for start in range(0, len(found.seen), limits.HEADS_IN_PHOTO):
        faces = found.seen[start : start + limits.HEADS_IN_PHOTO]
        await _name_cats(
            exchange, found, dict(enumerate(faces, start + 1)), [] if start else opening
        )


async def same(exchange: Exchange) -> None:
    if len(exchange.photos) != 2:
        await exchange.ask_for_photos(
            _("Send me two photos together, and I'll say if they show the same cat.")
        )
        return
    worker, vision = exchange.app.worker, exchange.app.vision
    portraits = []
    for number, photo in enumerate(exchange.photos, 1):
        try:
            portraits.append(await worker.run(main_cat, vision, await photo()))
        except (PhotoError, NoHeadError, NotACatError) as error:
            await exchange.reply(about_photo(number, explain(error)))
            return
    found = await worker.run(verify, vision, portraits[0], portraits[1])
    await exchange.reply(describe_pair(found), await worker.run(drawing.contact_sheet, portraits))


async def show_face(exchange: Exchange, action: ShowFace) -> None:
    picture = await sheet_of(exchange, [action.head, *action.earlier])
    await exchange.reply(line_for(action), picture, offers_for(action))


async def _look(exchange: Exchange, photo: PhotoSource, found: _Findings) -> Text | None:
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
    found.reflections += answer.reflections
    found.is_crowded |= bool(answer.faces_left_out) and len(seen) == limits.HEADS_IN_PHOTO
    return None


async def _name_cats(
    exchange: Exchange, found: _Findings, faces: dict[int, Seen], opening: list[Text]
) -> None:
    faces = _with_few_returning(faces)
    is_alone = len(found.seen) == 1
    facts = {
        number: facts_of(seen, is_gallery_empty=found.is_gallery_empty)
        for number, seen in faces.items()
    }
    lines = [
        line if is_alone else layout("{n}. {line}", n=number, line=line)
        for number, face in facts.items()
        for line in [line_for(face, with_advice=False)]
    ]
    # A long answer takes several messages, and only its last gives advice.
    advice = _advice(found) if len(found.seen) in faces else []
    text = join("\n", [*opening, *lines, BLANK if advice else None, *advice])
    # In this order, the picture is drawn while the buttons' commit waits for the disk.
    buttons, picture = await asyncio.gather(
        exchange.buttons(_offers(facts, is_alone)), _picture(exchange, found, faces)
    )
    await exchange.send(text, picture, buttons)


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


def _offers(faces: dict[int, ShowFace], is_alone: bool) -> list[Offer]:
    offers = [
        (label if is_alone else layout("{n}: {label}", n=number, label=label), action)
        for number, face in faces.items()
        for label, action in offers_for(face)
    ]
    if len(offers) <= MOST_BUTTONS:
        return offers
    return [(_("Cat {number}", number=number), face) for number, face in faces.items()]


def _advice(found: _Findings) -> list[Text]:
    reasons = {number: seen.face.reason for number, seen in enumerate(found.seen, 1)}
    lines = advice_on(reasons, found.reflections)
    if found.is_crowded:
        lines.append(
            ngettext(
                "I answer for {count} head at most. Crop the photo for the rest.",
                "I answer for {count} heads at most. Crop the photo for the rest.",
                limits.HEADS_IN_PHOTO,
            )
        )
    decisions = [seen.face.decision for seen in found.seen]
    suggested = [decision.suggested[0] for decision in decisions if len(decision.suggested) == 1]
    if thin := next((cat for cat in suggested if cat.anchors < ANCHORS), None):
        known = ngettext(
            "I know {name} from only {count} distinct photo.",
            "I know {name} from only {count} distinct photos.",
            thin.anchors,
            name=thin.name,
        )
        lines.append(sentences(known, _("More photos help: /register {name}", name=thin.name)))
    if found.is_gallery_empty:
        lines.append(
            _(
                "No cats are registered here yet. "
                "Name this one below, or send /register and a name with a few photos."
            )
        )
    elif any(not each.name and each.caveat is not Caveat.REPEATED for each in decisions):
        lines.append(_("Tell me below, and I'll know it better next time."))
    return lines


def _why_no_cat(answer: Answer) -> Text:
    if not answer.faces:
        return explain(NoHeadError())
    return sentences(
        _("I see a person but no cat, and I never identify people.")
        if answer.faces[0].head.species is Species.HUMAN
        else _("I see a dog but no cat, and I only name cats."),
        _("Send the photo with /lookalike to find the pets that look most alike."),
    )
