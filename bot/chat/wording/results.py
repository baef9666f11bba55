"""Words for what naming, comparing and registering have found."""

from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import NOW_SEND_A_PHOTO, count, either
from core.anchors import ANCHORS
from core.doubts import Doubt, LikeAnotherCat, RegisteredAs, SeveralCats, UnlikeItsCat
from core.errors import WhichcatError
from core.flaws import Flaw
from core.naming import Face
from core.registration import AlreadyThere, Doubted, Outcome, Registration
from core.verification import Likeness, Verification
from core.vote import Caveat, Decision, Verdict

FLAWS = {
    Flaw.TOO_SMALL: "The face is too small to see well. A closer photo helps.",
    Flaw.BLURRED: "The face is blurred. A sharper photo helps.",
    Flaw.TOO_DARK: "The photo is too dark to see well. More light helps.",
    Flaw.COLOURLESS: (
        "The photo has no colour, as at night, so cats look more alike. "
        "A photo in daylight helps, and so do night photos of each registered cat."
    ),
    Flaw.TURNED_AWAY: "The face is turned away or hidden. A photo from the front helps.",
}
LOOK_ALIKE = (
    "Cats look much alike in photos like these, so I need a closer match. "
    "Clear photos in good light help, also for registering."
)
REFLECTION = "I left out a face that looks like a reflection."
LIKENESS = {
    Likeness.SAME: "That looks like the same cat.",
    Likeness.DIFFERENT: "Those are different cats.",
    Likeness.UNSURE: "I can't tell. Two clear photos of the face, from the front, may settle it.",
}


def describe(face: Face) -> str:
    reason = face.reason
    advice = FLAWS[reason] if isinstance(reason, Flaw) else reason is Caveat.ALIKE and LOOK_ALIKE
    return f"{_verdict(face.decision)} {advice}" if advice else _verdict(face.decision)


def describe_pair(found: Verification) -> str:
    if found.flaw is Flaw.COLOURLESS:
        return "I can't tell. A photo has no colour, as at night. One in daylight may settle it."
    return f"I can't tell. {FLAWS[found.flaw]}" if found.flaw else LIKENESS[found.verdict]


def _verdict(decision: Decision) -> str:
    names = [candidate.name for candidate in decision.suggested]
    if decision.verdict is Verdict.MATCH:
        return f"That is {names[0]}."
    if decision.verdict is Verdict.UNKNOWN:
        return "I don't know this cat."
    if decision.caveat is Caveat.REPEATED:
        return f"That looks like {names[0]} again: a reflection, or a look-alike?"
    if len(names) == 1:
        return f"Probably {names[0]}?"
    return f"Could be {either(names)}. Which is it?"


def summary(result: Registration) -> str:
    if not result.added:
        these = "that photo" if result.outcomes.count(AlreadyThere()) == 1 else "those photos"
        return f"I already have {these} of {result.name}."
    if result.added == result.photos:
        return f"Registered {result.name} with {count(result.added, 'photo')}."
    return (
        f"Registered {count(result.added, 'more photo')} of {result.name}, {result.photos} in all."
    )


def what_next(result: Registration) -> str:
    if result.photos < ANCHORS:
        return f"More photos help, {ANCHORS} at least: /register {result.name}"
    return NOW_SEND_A_PHOTO


def why_skipped(outcome: Outcome, name: str) -> str | None:
    """None for a photo that the cat has now."""
    if isinstance(outcome, WhichcatError):
        return explain(outcome)
    return explain_doubt(outcome.doubt, name) if isinstance(outcome, Doubted) else None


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
