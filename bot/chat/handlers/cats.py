"""Shows a gallery's cats, their photos, and when each was last seen."""

from bot.chat.actions import PickCat, RemovePhoto, RunCommand, ShowCat, ShowList, ShowPhoto
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.handlers.finding import named_cat
from bot.chat.handlers.pages import Page
from bot.chat.wording.phrases import HOW_TO_REGISTER, NO_CATS_YET, ago
from bot.chat.wording.text import BLANK, Text, _, join, layout, ngettext, sentences, verbatim
from core.entities import Cat, LastSeen
from core.errors import GoneError
from core.images import drawing

CATS_A_PAGE = 12
PHOTOS_A_PAGE = 12
SEEN_A_PAGE = 15


async def cats(exchange: Exchange, action: ShowList | None = None) -> None:
    galleries = exchange.app.galleries
    everyone = await galleries.all_cats(exchange.gallery)
    present = [cat for cat in everyone if not cat.is_archived]
    archive = [(_("Archived cats"), ShowList(of="archived"))] if present != everyone else []
    if not present:
        text = sentences(_("Every cat here is archived."), HOW_TO_REGISTER)
        await exchange.reply(text if everyone else NO_CATS_YET, offers=archive)
        return
    page = Page(present, CATS_A_PAGE, action or ShowList(of="cats"))
    covers = [head for cat in page.items for head in (await galleries.heads(cat))[:1]]
    heading = ngettext(
        "I know {count} cat here{page}:",
        "I know {count} cats here{page}:",
        len(present),
        page=page.position,
    )
    lines = [layout("{n}. {cat}", n=number, cat=_counted(cat)) for number, cat in page.numbered]
    offers = [(verbatim(cat.name), ShowCat(cat=cat.id)) for cat in page.items]
    sheet = await sheet_of(exchange, covers, page.first_number)
    await exchange.reply(
        join("\n", [heading, *lines]), sheet, [*offers, *page.navigation, *archive]
    )


async def archived(exchange: Exchange, action: ShowList) -> None:
    gone = [c for c in await exchange.app.galleries.all_cats(exchange.gallery) if c.is_archived]
    if not gone:
        await exchange.reply(_("No cats are archived here. When one leaves, send /archive NAME"))
        return
    page = Page(gone, CATS_A_PAGE, action)
    heading = ngettext(
        "{count} archived cat{page}:", "{count} archived cats{page}:", len(gone), page=page.position
    )
    lines = [heading, *(verbatim(f"• {cat.name}") for cat in page.items)]
    offers: list[Offer] = [
        (_("Restore {name}", name=cat.name), RunCommand(command="restore", argument=cat.name))
        for cat in page.items
    ]
    await exchange.reply(join("\n", lines), offers=offers + page.navigation)


async def seen(exchange: Exchange, action: ShowList | None = None) -> None:
    cats = await exchange.app.sightings.last_seen(exchange.gallery)
    if not cats:
        await exchange.reply(NO_CATS_YET)
        return
    page = Page(cats, SEEN_A_PAGE, action or ShowList(of="seen"))
    heading = _("Last seen, longest missing first{page}:", page=page.position)
    advice = _("Send me a photo whenever you see one of them.")
    lines = [heading, *map(_last_seen, page.items), BLANK, advice]
    await exchange.reply(join("\n", lines), offers=page.navigation)


async def one_cat(exchange: Exchange) -> None:
    if found := await named_cat(exchange, _("Whose photos shall I show? Type the cat's name.")):
        await show_cat(exchange, ShowCat(cat=found.id))


async def show_cat(exchange: Exchange, action: ShowCat) -> None:
    cat = await exchange.app.galleries.cat(exchange.gallery, action.cat)
    page = Page(await exchange.app.galleries.heads(cat), PHOTOS_A_PAGE, action)
    heading = layout("{cat}{page}.", cat=_counted(cat), page=page.position)
    if cat.is_archived:
        heading = _("{cat}, archived{page}.", cat=_counted(cat), page=page.position)
    text = join("\n", [heading, _("Pick a photo to remove it or move it to another cat.")])
    offers = [(_("Photo {n}", n=n), ShowPhoto(cat=cat.id, head=head)) for n, head in page.numbered]
    sheet = await sheet_of(exchange, list(page.items), page.first_number)
    await exchange.reply(text, sheet, [*offers, *page.navigation])


async def show_photo(exchange: Exchange, action: ShowPhoto) -> None:
    cat = await exchange.app.galleries.cat(exchange.gallery, action.cat)
    if action.head not in await exchange.app.galleries.heads(cat):
        await exchange.reply(_not_its_photo(cat.name))
        return
    await exchange.reply(
        _("What shall I do with this photo of {name}?", name=cat.name),
        await sheet_of(exchange, [action.head]),
        [
            (_("Remove it"), RemovePhoto(cat=cat.id, head=action.head)),
            (_("Move to another cat"), PickCat(head=action.head, was=cat.id, without=cat.id)),
        ],
    )


async def remove_photo(exchange: Exchange, action: RemovePhoto) -> None:
    galleries, actor = exchange.app.galleries, await exchange.actor()
    cat = await galleries.cat(exchange.gallery, action.cat)
    change = await galleries.remove_photo(exchange.gallery, actor, cat, action.head)
    if not change:
        text = _not_its_photo(cat.name)
    elif cat.photos == 1:
        text = _("That was the only photo of {name}, so I no longer know that cat.", name=cat.name)
    else:
        text = ngettext(
            "Removed. {name} has {count} photo left.",
            "Removed. {name} has {count} photos left.",
            cat.photos - 1,
            name=cat.name,
        )
    await exchange.reply(text, offers=undo_offer(change))


async def sheet_of(exchange: Exchange, heads: list[int], first_number: int = 0) -> bytes:
    """By default the first portrait gets no number."""
    if not (jpegs := await exchange.app.galleries.portraits(exchange.gallery, heads)):
        raise GoneError
    return await exchange.app.worker.run(drawing.sheet_of_stored, jpegs, first_number)


def _counted(cat: Cat) -> Text:
    return ngettext("{name}: {count} photo", "{name}: {count} photos", cat.photos, name=cat.name)


def _not_its_photo(name: str) -> Text:
    return _("That photo is no longer one of {name}'s. To see the rest: /cat {name}", name=name)


def _last_seen(cat: LastSeen) -> Text:
    if cat.seen_at is None:
        return _("• {name}: not seen yet", name=cat.name)
    return ngettext(
        "• {name}: {time} ({count} sighting)",
        "• {name}: {time} ({count} sightings)",
        cat.times,
        name=cat.name,
        time=ago(cat.seen_at),
    )
