"""Lists a gallery's changes, and undoes them."""

from bot.chat.actions import ShowList, Undo
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.handlers.pages import page_of
from bot.chat.wording.changes import as_made, deed
from bot.chat.wording.phrases import ago
from core import limits

CHANGES_A_PAGE = 10


async def undo(exchange: Exchange, action: Undo | None = None) -> None:
    message = exchange.message
    undone = await exchange.app.history.undo(
        exchange.gallery,
        await exchange.actor(),
        f"{message.place}/{message.id}",
        action.change if action else None,
    )
    was_reversal = undone.change.is_reversal
    await exchange.reply(
        f"{'Redone' if was_reversal else 'Undone'}: {deed(undone.change)}.",
        offers=[
            *undo_offer(undone.reversal, "Undo" if was_reversal else "Redo"),
            ("Other changes", ShowList(of="history")),
        ],
    )


async def history(exchange: Exchange) -> None:
    await page_of_history(exchange, ShowList(of="history"))


async def page_of_history(exchange: Exchange, action: ShowList) -> None:
    changes = await exchange.app.history.standing(exchange.gallery)
    if not changes:
        await exchange.reply(
            f"Nothing has changed here in {limits.DAYS_KEPT} days. To see the gallery: /cats"
        )
        return
    page = page_of(changes, CHANGES_A_PAGE, action)
    lines = [f"The last {limits.DAYS_KEPT} days' changes{page.position}:"]
    lines += [
        f"{number}. {ago(change.made_at).capitalize()}: {as_made(change)}"
        for number, change in page.numbered
    ]
    offers: list[Offer] = [
        (f"Undo {number}", Undo(change=change.id)) for number, change in page.numbered
    ]
    await exchange.reply("\n".join(lines), offers=offers + page.turns)
