"""The buttons under an answer, with which people confirm or correct each face."""

from bot.chat.actions import FindLookalikes, GiveHead, NameHead, PickCat, WrongCat
from bot.chat.exchange import Offer
from core.anchors import ANCHORS
from core.sightings import Seen
from core.vote import Verdict


def offers_for(seen: Seen, *, is_gallery_empty: bool) -> list[Offer]:
    head, cats = seen.head, seen.suggested
    new_cat: Offer = ("New cat", NameHead(head=head))
    if seen.face.decision.verdict is Verdict.MATCH:
        (cat,) = cats
        wrong: Offer = ("Wrong cat", WrongCat(head=head, was=seen.owner, cat=cat.id))
        if cat.photos < ANCHORS and not seen.owner:
            return [(f"Add to {cat.name}", GiveHead(head=head, cat=cat.id)), wrong]
        return [wrong]
    if len(cats) == 1:
        return [
            (f"Yes, {cats[0].name}", GiveHead(head=head, cat=cats[0].id)),
            ("Another cat", PickCat(head=head, without=cats[0].id)),
            new_cat,
        ]
    if cats:
        names: list[Offer] = [(cat.name, GiveHead(head=head, cat=cat.id)) for cat in cats]
        return [*names, ("Another cat", PickCat(head=head)), new_cat]

    offers = [new_cat]
    if seen.earlier:
        which = f"all {len(seen.earlier) + 1}" if len(seen.earlier) > 1 else "both"
        offers.insert(
            0, (f"New cat with {which} photos", NameHead(head=head, earlier=seen.earlier))
        )
    if not is_gallery_empty:
        offers.append(("A cat you know", PickCat(head=head)))
    return [*offers, ("Find look-alikes", FindLookalikes(head=head))]
