"""Words for what naming, comparing, registering and the search for look-alikes have found."""

import re
from collections.abc import Mapping, Sequence

from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import NOW_SEND_A_PHOTO
from bot.chat.wording.text import Text, _, join, layout, ngettext, sentences, verbatim
from core.entities import Pet, Verdict
from core.errors import WhichcatError
from core.galleries.naming import Face
from core.galleries.registration import AlreadyThere, Doubted, Outcome, Registration
from core.lookalikes.catalogues.starter import STARTER_COMMAND
from core.lookalikes.shelves import PETS
from core.recognition.anchors import ANCHORS
from core.recognition.doubts import Doubt, LikeAnotherCat, RegisteredAs, SeveralCats, UnlikeItsCat
from core.recognition.flaws import Flaw
from core.recognition.verification import Likeness, Verification
from core.recognition.vote import Caveat
from models.heads import Species

REASONS: dict[Flaw | Caveat | None, Text] = {
    Flaw.TOO_SMALL: _("The face is too small to see well. A closer photo helps."),
    Flaw.BLURRED: _("The face is blurred. A sharper photo helps."),
    Flaw.TOO_DARK: _("The photo is too dark to see well. More light helps."),
    Flaw.TURNED_AWAY: _("The face is turned away or hidden. A photo from the front helps."),
    Flaw.COLOURLESS: _(
        "The photo has no colour, as at night, so cats look more alike. "
        "A photo in daylight helps, and so do night photos of each registered cat."
    ),
    Caveat.ALIKE: _("The cats here look much alike to me, so I ask rather than guess."),
    Caveat.REPEATED: _("A reflection needs no answer."),
}
LIKENESS = {
    Likeness.SAME: _("That looks like the same cat."),
    Likeness.DIFFERENT: _("Those are different cats."),
    Likeness.UNSURE: _(
        "I can't tell. Two clear photos of the face, from the front, may settle it."
    ),
}
HOW_TO_ADD_PETS = _(
    "whichcat catalog add FOLDER, or for a starter set: {command}", command=STARTER_COMMAND
)
SPECIES = {Species.CAT: _("cat"), Species.DOG: _("dog")}


def describe(face: Face) -> Text:
    names = [candidate.name for candidate in face.decision.suggested]
    return describe_verdict(face.decision.verdict, names, face.reason)


def describe_pair(found: Verification) -> Text:
    if found.flaw is Flaw.COLOURLESS:
        return _("I can't tell. A photo has no colour, as at night. One in daylight may settle it.")
    if found.flaw:
        return sentences(_("I can't tell."), REASONS[found.flaw])
    return LIKENESS[found.verdict]


def describe_verdict(verdict: Verdict, names: list[str], reason: Flaw | Caveat | None) -> Text:
    if verdict is Verdict.MATCH:
        text = _("That is {name}.", name=names[0])
    elif verdict is Verdict.UNKNOWN:
        text = _("I don't know this cat.")
    elif reason is Caveat.REPEATED:
        text = _("That looks like {name} again: a reflection, or a look-alike?", name=names[0])
    elif len(names) == 1:
        text = _("Probably {name}?", name=names[0])
    else:
        others, last = ", ".join(names[:-1]), names[-1]
        text = _("Could be {others} or {last}. Which is it?", others=others, last=last)
    return text


def advice_on(reasons: Mapping[int, Flaw | Caveat | None], reflections: int) -> list[Text]:
    """Says each reason once, with its faces' numbers unless it holds for them all."""
    lines = []
    for reason in filter(None, dict.fromkeys(reasons.values())):
        numbers = [str(number) for number in reasons if reasons[number] is reason]
        numbered = layout("{n}: {advice}", n=", ".join(numbers), advice=REASONS[reason])
        lines.append(numbered if len(numbers) < len(reasons) else REASONS[reason])
    left_out = ngettext(
        "I left out {count} face that looks like a reflection.",
        "I left out {count} faces that look like reflections.",
        reflections,
    )
    return [*lines, left_out] if reflections else lines


def summary(result: Registration) -> Text:
    name = result.name
    if not result.added and result.outcomes.count(AlreadyThere()) == 1:
        return _("I already have that photo of {name}.", name=name)
    if not result.added:
        return _("I already have those photos of {name}.", name=name)
    if result.added == result.photos:
        return ngettext(
            "Registered {name} with {count} photo.",
            "Registered {name} with {count} photos.",
            result.added,
            name=name,
        )
    return ngettext(
        "Registered {count} more photo of {name}, {total} in all.",
        "Registered {count} more photos of {name}, {total} in all.",
        result.added,
        name=name,
        total=result.photos,
    )


def what_next(result: Registration) -> Text:
    if result.photos < ANCHORS:
        return _(
            "More photos help, {least} at least: /register {name}", least=ANCHORS, name=result.name
        )
    return NOW_SEND_A_PHOTO


def why_skipped(outcome: Outcome, name: str) -> Text | None:
    """None for a photo that the cat has now."""
    if isinstance(outcome, WhichcatError):
        return explain(outcome)
    return explain_doubt(outcome.doubt, name) if isinstance(outcome, Doubted) else None


def explain_doubt(doubt: Doubt, name: str) -> Text:
    match doubt:
        case SeveralCats():
            return _("I see several cats, and I don't know which is {name}.", name=name)
        case RegisteredAs(other):
            return _("That photo is already registered as {other}.", other=other)
        case LikeAnotherCat(other):
            return _("That looks like {other}, who is already registered.", other=other)
        case UnlikeItsCat():
            return _("That doesn't look like the other photos of {name}.", name=name)
        case Flaw():
            return REASONS[doubt]


def species_in(typed: str) -> Sequence[Species]:
    return [kind for kind in PETS if re.search(rf"\b{kind}s?\b", typed, re.IGNORECASE)] or PETS


def describe_pets(pets: Sequence[Pet], first_number: int = 1) -> list[Text]:
    """A line for each pet and for each link, then the catalogues' credits."""
    lines = []
    for number, pet in enumerate(pets, first_number):
        remarks = join(", ", [SPECIES[pet.species], *map(verbatim, pet.details.remarks)])
        lines += [
            layout("{n}. {name} ({remarks})", n=number, name=pet.details.name, remarks=remarks),
            verbatim(pet.details.link or ""),
        ]
    credits = dict.fromkeys(verbatim(pet.credit or "") for pet in pets)
    return list(filter(None, [*lines, *credits]))
