"""Lists a gallery's changes, and undoes them."""

from bot.chat.actions import ShowList, Undo
from bot.chat.exchange import Exchange, undo_offer
from bot.chat.handlers.pages import page_of
from bot.chat.wording.changes import as_made, deed
from bot.chat.wording.phrases import ago
from bot.chat.wording.text import _, join, layout, ngettext
from core import limits

CHANGES_A_PAGE = 10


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
    page = page_of(changes, CHANGES_A_PAGE, action or ShowList(of="history"))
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
