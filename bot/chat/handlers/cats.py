"""Shows a gallery's cats and their photos."""

from bot.chat.actions import PickCat, RemovePhoto, RunCommand, ShowCat, ShowList, ShowPhoto
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.handlers.finding import named_cat
from bot.chat.handlers.pages import page_of
from bot.chat.wording.phrases import HOW_TO_REGISTER, NO_CATS_YET
from bot.chat.wording.text import Text, _, join, ngettext, sentences, verbatim
from core import drawing
from core.errors import GoneError

CATS_A_PAGE = 12
PHOTOS_A_PAGE = 12


async def cats(exchange: Exchange) -> None:
    await page_of_cats(exchange, ShowList(of="cats"))


async def page_of_cats(exchange: Exchange, action: ShowList) -> None:
    galleries = exchange.app.galleries
    everyone = await galleries.all_cats(exchange.gallery)
    present = [cat for cat in everyone if not cat.is_archived]
    archive: list[Offer] = []
    if present != everyone:
        archive.append((_("Archived cats"), ShowList(of="archived")))
    if not present:
        text = (
            sentences(_("Every cat here is archived."), HOW_TO_REGISTER)
            if everyone
            else NO_CATS_YET
        )
        await exchange.reply(text, offers=archive)
        return
    page = page_of(present, CATS_A_PAGE, action)
    covers = [head for cat in page.items for head in (await galleries.heads(cat))[:1]]
    lines = [
        ngettext(
            "I know {count} cat here{page}:",
            "I know {count} cats here{page}:",
            len(present),
            page=page.position,
        )
    ]
    lines += [
        ngettext(
            "{number}. {name}: {count} photo",
            "{number}. {name}: {count} photos",
            cat.photos,
            number=number,
            name=cat.name,
        )
        for number, cat in page.numbered
    ]
    offers: list[Offer] = [(verbatim(cat.name), ShowCat(cat=cat.id)) for cat in page.items]
    await exchange.reply(
        join("\n", lines),
        await sheet_of(exchange, covers, page.first_number),
        offers + page.turns + archive,
    )


async def page_of_archived(exchange: Exchange, action: ShowList) -> None:
    archived = [c for c in await exchange.app.galleries.all_cats(exchange.gallery) if c.is_archived]
    if not archived:
        await exchange.reply(_("No cats are archived here. When one leaves, send /archive NAME"))
        return
    page = page_of(archived, CATS_A_PAGE, action)
    lines = [
        ngettext(
            "{count} archived cat{page}:",
            "{count} archived cats{page}:",
            len(archived),
            page=page.position,
        )
    ]
    lines += [verbatim(f"• {cat.name}") for cat in page.items]
    offers: list[Offer] = [
        (_("Restore {name}", name=cat.name), RunCommand(command="restore", argument=cat.name))
        for cat in page.items
    ]
    await exchange.reply(join("\n", lines), offers=offers + page.turns)


async def one_cat(exchange: Exchange) -> None:
    if found := await named_cat(exchange, _("Whose photos shall I show? Type the cat's name.")):
        await show_cat(exchange, ShowCat(cat=found.id))


async def show_cat(exchange: Exchange, action: ShowCat) -> None:
    cat = await exchange.app.galleries.cat(exchange.gallery, action.cat)
    page = page_of(await exchange.app.galleries.heads(cat), PHOTOS_A_PAGE, action)
    heading = ngettext(
        "{name}: {count} photo{page}.",
        "{name}: {count} photos{page}.",
        cat.photos,
        name=cat.name,
        page=page.position,
    )
    if cat.is_archived:
        heading = ngettext(
            "{name}: {count} photo, archived{page}.",
            "{name}: {count} photos, archived{page}.",
            cat.photos,
            name=cat.name,
            page=page.position,
        )
    offers: list[Offer] = [
        (_("Photo {number}", number=number), ShowPhoto(cat=cat.id, head=head))
        for number, head in page.numbered
    ]
    await exchange.reply(
        join("\n", [heading, _("Pick a photo to remove it or move it to another cat.")]),
        await sheet_of(exchange, list(page.items), page.first_number),
        offers + page.turns,
    )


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
    galleries = exchange.app.galleries
    cat = await galleries.cat(exchange.gallery, action.cat)
    change = await galleries.remove_photo(
        exchange.gallery, await exchange.actor(), cat, action.head
    )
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


def _not_its_photo(name: str) -> Text:
    return _("That photo is no longer one of {name}'s. To see the rest: /cat {name}", name=name)
