"""What is said about each face, and the buttons with which people confirm or correct it."""

from bot.chat.actions import FindLookalikes, GiveHead, NameHead, PickCat, ShowFace, WrongCat
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.handlers.cats import sheet_of
from bot.chat.handlers.finding import cat_called, no_such_cat
from bot.chat.handlers.pages import Page
from bot.chat.wording.results import REASONS, describe_verdict, summary, what_next
from bot.chat.wording.text import Text, _, join, ngettext, sentences, verbatim
from core import limits
from core.entities import Verdict
from core.errors import ClaimedError
from core.galleries.corrections import Claim, Claimed
from core.galleries.registration import Added, AlreadyThere, Registration
from core.galleries.sightings import Seen
from core.names import clean_name, name_key, similar_names
from core.recognition.anchors import ANCHORS
from core.recognition.vote import Caveat

NAMES_A_PAGE = 8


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


def line_for(face: ShowFace, *, with_advice: bool = True) -> Text:
    verdict = describe_verdict(face.verdict, [name for _cat, name in face.cats], face.reason)
    before = _("I think I have seen it before, in the small photo.")
    if len(face.earlier) > 1:
        before = _("I think I have seen it before, in the small photos.")
    advice = REASONS.get(face.reason) if with_advice else None
    return sentences(verdict, advice, before if face.earlier else None)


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
            if face.reason is Caveat.REPEATED:
                return [another, new_cat]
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


async def give_head(exchange: Exchange, action: GiveHead) -> None:
    claim = Claim(action.head, action.cat, action.was, action.earlier, action.is_confirmation)
    actor = await exchange.actor()
    try:
        result = await exchange.app.corrections.claim(exchange.gallery, actor, claim)
    except ClaimedError as claimed:
        await exchange.reply(
            _("That photo is already registered as {name}, so I left it there.", name=claimed.name),
            offers=[(_("Move it anyway"), action.model_copy(update={"was": claimed.cat}))],
        )
        return
    await exchange.reply(_outcome(result), offers=undo_offer(result.change))


async def wrong_cat(exchange: Exchange, action: WrongCat) -> None:
    cat = await exchange.app.galleries.cat(exchange.gallery, action.cat)
    await exchange.app.corrections.deny(exchange.gallery, await exchange.actor(), action.head, cat)
    choice = PickCat(head=action.head, was=action.was, without=cat.id)
    await pick_cat(exchange, choice, _("Sorry! I won't count that as {name}.", name=cat.name))


async def pick_cat(exchange: Exchange, action: PickCat, opening: Text | None = None) -> None:
    head, was = action.head, action.was
    cats = await exchange.app.corrections.likeliest_cats(exchange.gallery, head)
    page = Page([cat for cat in cats if cat.id != action.without], NAMES_A_PAGE, action)
    offers: list[Offer] = [
        (verbatim(cat.name), GiveHead(head=head, was=was, cat=cat.id)) for cat in page.items
    ]
    if page.navigation:
        offers += [
            *page.navigation,
            (_("Type the name"), NameHead(head=head, was=was, is_new=False)),
        ]
    await exchange.reply(
        sentences(opening, _("Which cat is it{page}?", page=page.position)),
        await sheet_of(exchange, [head]),
        [*offers, (_("New cat"), NameHead(head=head, was=was))],
    )


async def name_head(exchange: Exchange, action: NameHead) -> None:
    typed = exchange.message.argument
    if not name_key(typed):
        await exchange.contributor()
        await exchange.ask_for_text(_("What is this cat's name?"))
        return

    def to(cat: int | str) -> GiveHead:
        return GiveHead(head=action.head, was=action.was, earlier=action.earlier, cat=cat)

    name = clean_name(typed)
    cats = await exchange.app.galleries.cats(exchange.gallery)
    known = cat_called(cats, name)
    if known and action.is_new and action.head not in await exchange.app.galleries.heads(known):
        text = _("I already know a cat called {name}. Is this the same one?", name=known.name)
        same = _("Yes, {name}", name=known.name), to(known.id)
        await exchange.reply(text, offers=[same, (_("No, another name"), action)])
    elif known or action.is_new:
        await give_head(exchange, to(name))
    else:
        similar = similar_names(name, (cat.name for cat in cats))
        offers = [(verbatim(cat.name), to(cat.id)) for cat in cats if cat.name in similar]
        offers.append((_("New cat: {name}", name=name), to(name)))
        await exchange.reply(no_such_cat(name, similar), offers=offers)


def _outcome(result: Claimed) -> Text:
    cat, owner = result.cat, result.taken_from
    if owner:
        moved = _("Moved the photo from {name} to {other}.", name=owner.name, other=cat.name)
        emptied = _("{name} had no other photo, and is gone.", name=owner.name)
        return sentences(moved, emptied if owner.photos == 1 else None)
    if result.replaced:
        return ngettext(
            "Thanks! {name} is at the limit of {count} photo, so this one replaces the one "
            "that taught me least.",
            "Thanks! {name} is at the limit of {count} photos, so this one replaces the "
            "one that taught me least.",
            limits.PHOTOS_OF_CAT,
            name=cat.name,
        )
    if result.left_out and not result.added:
        return ngettext(
            "Thanks, noted. {name} is at the limit of {count} photo, so I didn't add it. "
            "To make room: /cat {name}",
            "Thanks, noted. {name} is at the limit of {count} photos, so I didn't add it. "
            "To make room: /cat {name}",
            limits.PHOTOS_OF_CAT,
            name=cat.name,
        )
    registration = Registration(cat.name, cat.photos, [Added()] * result.added or [AlreadyThere()])
    news = sentences(_("Thanks!") if result.added else None, summary(registration))
    return join("\n", [news, what_next(registration)])
