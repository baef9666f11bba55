"""Answers a photo with the names of its cats."""

from bot.chat.exchange import Exchange, Offer
from bot.chat.lookalike_actions import FindLookalikes
from bot.chat.wording import A_SPECIES, FLAWS, count, either, explain
from core import drawing, limits
from core.anchors import ANCHORS
from core.errors import NoHeadError, PhotoError
from core.naming import Answer, Face
from core.vote import Decision, Verdict
from models.heads import Species

HOW_TO_REGISTER = "To teach me a cat, send /register and its name with a few photos."


async def who(exchange: Exchange) -> None:
    if not exchange.photos:
        await exchange.ask_for_photos("Send me a photo, and I'll say which cat it is.")
    for photo in exchange.photos:
        try:
            answer = await exchange.app.naming.who(exchange.message.gallery, await photo())
        except PhotoError as error:
            problem = explain(error)
        else:
            if any(face.cat for face in answer.faces):
                await _name_cats(exchange, answer)
                continue
            problem = _why_no_cat(answer)
        if exchange.message.is_for_bot:
            await exchange.reply(problem)


def describe(face: Face) -> str:
    flaw = face.cat and face.cat.flaw
    return f"{_verdict(face.decision)} {FLAWS[flaw]}" if flaw else _verdict(face.decision)


def _verdict(decision: Decision) -> str:
    names = [candidate.name for candidate in decision.suggested]
    if decision.verdict is Verdict.MATCH:
        return f"That is {names[0]}."
    if decision.verdict is Verdict.UNKNOWN:
        return "I don't know this cat."
    if len(names) == 1:
        return f"Probably {names[0]}, but I'm not sure."
    return f"Could be {either(names)}. I can't tell which."


async def _name_cats(exchange: Exchange, answer: Answer) -> None:
    app, message = exchange.app, exchange.message
    faces = [face for face in answer.faces if face.cat]
    lines = []
    offers: list[Offer] = []
    for number, face in enumerate(faces, 1):
        is_alone = len(faces) == 1
        lines.append(describe(face) if is_alone else f"{number}. {describe(face)}")
        if face.cat and face.decision.verdict is Verdict.UNKNOWN:
            head = await app.naming.keep(message.gallery, face.cat, message.sender)
            label = "Find look-alikes" if is_alone else f"Look-alikes of {number}"
            offers.append((label, FindLookalikes(head=head)))
    lines += _advice(answer, [face.decision for face in faces])
    boxes = [(face.head.box, face.decision.verdict) for face in faces]
    picture = await app.worker.run(drawing.boxed, answer.photo.pixels, boxes)
    await exchange.reply("\n".join(lines), picture, offers)


def _advice(answer: Answer, decisions: list[Decision]) -> list[str]:
    lines = []
    if answer.faces_left_out and len(decisions) == limits.HEADS_IN_PHOTO:
        lines.append(
            f"I answer for {limits.HEADS_IN_PHOTO} heads at most. Crop the photo for the rest."
        )
    suggested = [decision.suggested[0] for decision in decisions if len(decision.suggested) == 1]
    if thin := next((cat for cat in suggested if cat.anchors < ANCHORS), None):
        lines.append(
            f"I know {thin.name} from only {count(thin.anchors, 'photo')}. "
            f"More photos help: /register {thin.name}"
        )
    if answer.is_gallery_empty:
        lines.append(f"No cats are registered here yet. {HOW_TO_REGISTER}")
    elif any(decision.verdict is Verdict.UNKNOWN for decision in decisions):
        lines.append(HOW_TO_REGISTER)
    elif not lines and any(decision.verdict is Verdict.UNSURE for decision in decisions):
        lines.append("A clearer photo of the face may settle it.")
    return ["", *lines] if lines else []


def _why_no_cat(answer: Answer) -> str:
    if not answer.faces:
        return explain(NoHeadError())
    seen = answer.faces[0].head.species
    only_cats = "I never identify people" if seen is Species.HUMAN else "I only name cats"
    return (
        f"I see {A_SPECIES[seen]} but no cat, and {only_cats}. "
        "Send the photo with /lookalike to find the pets that look most alike."
    )
