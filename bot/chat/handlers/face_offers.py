"""What is said about each face, and the buttons with which people confirm or correct it."""

from bot.chat.actions import FindLookalikes, GiveHead, NameHead, PickCat, ShowFace, WrongCat
from bot.chat.exchange import Offer
from bot.chat.wording.results import describe_verdict
from bot.chat.wording.text import Text, _, ngettext, sentences, verbatim
from core.entities import Verdict
from core.galleries.sightings import Seen
from core.recognition.anchors import ANCHORS


def facts_of(seen: Seen, *, is_gallery_empty: bool) -> ShowFace:
    return ShowFace(
        head=seen.head,
        earlier=seen.earlier,
        verdict=seen.face.decision.verdict,
        cats=[(cat.id, cat.name) for cat in seen.suggested],
        reason=seen.face.reason,
        owner=seen.owner,
        needs_photos=any(cat.photos < ANCHORS for cat in seen.suggested),
        is_gallery_empty=is_gallery_empty,
    )


def line_for(face: ShowFace) -> Text:
    verdict = describe_verdict(face.verdict, [name for _cat, name in face.cats], face.reason)
    before = _("I think I have seen it before, in the small photo.")
    if len(face.earlier) > 1:
        before = _("I think I have seen it before, in the small photos.")
    return sentences(verdict, before if face.earlier else None)


def offers_for(face: ShowFace) -> list[Offer]:
    head = face.head
    new_cat: Offer = (_("New cat"), NameHead(head=head))
    if len(face.cats) > 1:
        names = [(verbatim(name), GiveHead(head=head, cat=cat)) for cat, name in face.cats]
        return [*names, (_("Another cat"), PickCat(head=head)), new_cat]
    if face.cats:
        ((cat, name),) = face.cats
        give = GiveHead(head=head, cat=cat)
        if face.verdict is not Verdict.MATCH:
            another = _("Another cat"), PickCat(head=head, without=cat)
            return [(_("Yes, {name}", name=name), give), another, new_cat]
        add = _("Add to {name}", name=name), give
        wrong = _("Wrong cat"), WrongCat(head=head, was=face.owner, cat=cat)
        return [add, wrong] if face.needs_photos and not face.owner else [wrong]

    offers = [new_cat]
    if face.earlier:
        n = len(face.earlier) + 1
        label = ngettext("New cat with all {count} photo", "New cat with all {count} photos", n)
        label = _("New cat with both photos") if n == 2 else label
        offers.insert(0, (label, NameHead(head=head, earlier=face.earlier)))
    if not face.is_gallery_empty:
        offers.append((_("A cat you know"), PickCat(head=head)))
    return [*offers, (_("Find look-alikes"), FindLookalikes(head=head))]
