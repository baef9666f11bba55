"""The commands that rename, merge, forget, archive and restore a cat, and undo any change."""

from bot.chat.actions import ShowList, Undo
from bot.chat.exchange import Exchange, undo_offer
from bot.chat.handlers.cats import archived
from bot.chat.handlers.finding import cat_called, known_cat, named_cat, readings_of_pair
from bot.chat.handlers.pages import Page
from bot.chat.wording.changes import as_made, deed
from bot.chat.wording.phrases import ago
from bot.chat.wording.text import _, join, layout, ngettext, sentences
from core import limits
from core.entities import Cat
from core.errors import CatFullError
from core.names import clean_name, name_key

CHANGES_A_PAGE = 10


async def rename(exchange: Exchange) -> None:
    if not (pair := await _cat_and_name(exchange, is_merge=False)):
        return
    (cat, name), actor = pair, await exchange.actor()
    text = _("That is {name}'s name already.", name=name)
    if change := await exchange.app.galleries.rename(exchange.gallery, actor, cat, name):
        text = _("{name} is now called {other}.", name=cat.name, other=name)
    await exchange.reply(text, offers=undo_offer(change))


async def merge(exchange: Exchange) -> None:
    if not (pair := await _cat_and_name(exchange, is_merge=True)):
        return
    (cat, name), galleries = pair, exchange.app.galleries
    cats = await galleries.all_cats(exchange.gallery)
    into = await known_cat(exchange, cats, name, lambda other: f"{cat.name}\n{other}")
    if not into:
        return
    if into.id == cat.id:
        text = _("That is one cat already. Name two: /merge {name}, OTHER CAT", name=cat.name)
        await exchange.reply(text)
        return
    photos = cat.photos + into.photos
    try:
        change = await galleries.merge(exchange.gallery, await exchange.actor(), cat, into)
    except CatFullError:
        text = ngettext(
            "Together they have {count} photo, and the limit is {limit}.",
            "Together they have {count} photos, and the limit is {limit}.",
            photos,
            limit=limits.PHOTOS_OF_CAT,
        )
        await exchange.reply(sentences(text, _("Remove some first: /cat {name}", name=cat.name)))
        return
    text = ngettext(
        "Merged {name} into {other}, who now has {count} photo.",
        "Merged {name} into {other}, who now has {count} photos.",
        photos,
        name=cat.name,
        other=into.name,
    )
    await exchange.reply(text, offers=undo_offer(change))


async def forget(exchange: Exchange) -> None:
    if cat := await named_cat(exchange, _("Which cat shall I forget? Type its name.")):
        change = await exchange.app.galleries.forget(exchange.gallery, await exchange.actor(), cat)
        undoing = ngettext(
            "You can undo this for {count} day, and then the photos are deleted for good.",
            "You can undo this for {count} days, and then the photos are deleted for good.",
            limits.DAYS_KEPT,
        )
        text = sentences(_("I have forgotten {name}.", name=cat.name), undoing)
        await exchange.reply(text, offers=undo_offer(change))


async def archive(exchange: Exchange) -> None:
    if cat := await named_cat(exchange, _("Which cat has left? Type its name.")):
        actor, name = await exchange.actor(), cat.name
        change = await exchange.app.galleries.archive(exchange.gallery, actor, cat, True)
        news = _(
            "{name} is archived. I keep the photos, but won't name or list that cat.", name=name
        )
        text = join("\n", [news, _("If it comes back: /restore {name}", name=name)])
        await exchange.reply(text, offers=undo_offer(change))


async def restore(exchange: Exchange) -> None:
    galleries, typed = exchange.app.galleries, exchange.message.argument
    if not name_key(typed):
        await archived(exchange, ShowList(of="archived"))
    elif cat := await known_cat(exchange, await galleries.all_cats(exchange.gallery), typed):
        news = _("{name} is not archived.", name=cat.name)
        if change := await galleries.archive(exchange.gallery, await exchange.actor(), cat, False):
            news = _("Welcome back, {name}!", name=cat.name)
        text = sentences(news, _("Send me a photo any time."))
        await exchange.reply(text, offers=undo_offer(change))


async def undo(exchange: Exchange, action: Undo | None = None) -> None:
    request, actor = f"{exchange.message.place}/{exchange.message.id}", await exchange.actor()
    which = action.change if action else None
    undone = await exchange.app.history.undo(exchange.gallery, actor, request, which)
    change = deed(undone.change)
    text, label = _("Undone: {change}.", change=change), _("Redo")
    if undone.change.is_reversal:
        text, label = _("Redone: {change}.", change=change), _("Undo")
    others = _("Other changes"), ShowList(of="history")
    await exchange.reply(text, offers=[*undo_offer(undone.reversal, label), others])


async def history(exchange: Exchange, action: ShowList | None = None) -> None:
    changes = await exchange.app.history.standing(exchange.gallery)
    if not changes:
        await exchange.reply(
            ngettext(
                "Nothing has changed here in {count} day. To see the gallery: /cats",
                "Nothing has changed here in {count} days. To see the gallery: /cats",
                limits.DAYS_KEPT,
            )
        )
        return
    page = Page(changes, CHANGES_A_PAGE, action or ShowList(of="history"))
    heading = ngettext(
        "The last {count} day's changes{page}:",
        "The last {count} days' changes{page}:",
        limits.DAYS_KEPT,
        page=page.position,
    )
    lines = [
        layout("{n}. {time}: {it}", n=number, time=ago(it.made_at, _("Just now")), it=as_made(it))
        for number, it in page.numbered
    ]
    offers = [(_("Undo {n}", n=n), Undo(change=change.id)) for n, change in page.numbered]
    await exchange.reply(join("\n", [heading, *lines]), offers=[*offers, *page.navigation])


async def _cat_and_name(exchange: Exchange, *, is_merge: bool) -> tuple[Cat, str] | None:
    """None once the person has been asked for what is missing."""
    message = exchange.message
    cats = await exchange.app.galleries.all_cats(exchange.gallery)
    is_one_name = "\n" not in message.argument and cat_called(cats, message.argument)
    readings = [] if is_one_name else readings_of_pair(message.argument, cats, both_known=is_merge)
    if not readings:
        question = _("Which cat shall I rename? Type its name.")
        if is_merge:
            question = _("Which cat shall I merge? Type its name.")
        if cat := await named_cat(exchange, question):
            same_as = _("Which cat is {name} the same as?", name=cat.name)
            new_name = _("What is {name}'s new name?", name=cat.name)
            await exchange.ask_for_text(same_as if is_merge else new_name)
        return None
    if len(readings) > 1:
        how = _("Put an arrow between the two, like /{verb} Mr Big -> Boss", verb=message.command)
        await exchange.reply(sentences(_("I can't tell where the first name ends."), how))
        return None
    ((first, second),) = readings
    name = clean_name(second)
    cat = await known_cat(exchange, cats, first, lambda other: f"{other}\n{name}")
    return (cat, name) if cat else None
