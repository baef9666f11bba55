"""Lists a gallery's changes, and undoes them."""

from bot.chat.actions import ShowList, Undo
from bot.chat.exchange import Exchange, Offer, undo_offer
from bot.chat.handlers.pages import page_of
from bot.chat.wording.notices import INTERRUPTED
from bot.chat.wording.phrases import ago
from core import limits
from core.storage.changes import Kind, PastChange

CHANGES_A_PAGE = 10
DEEDS = {
    Kind.ADD: "adding photos of {}",
    Kind.MOVE: "moving a photo from {} to {}",
    Kind.REMOVE: "removing a photo of {}",
    Kind.DENY: "saying that a photo was not {}",
    Kind.RENAME: "renaming {} to {}",
    Kind.MERGE: "merging {} into {}",
    Kind.FORGET: "forgetting {}",
    Kind.ARCHIVE: "archiving {}",
    Kind.RESTORE: "restoring {}",
    Kind.IMPORT: "an import",
    Kind.SETTINGS: "a change of settings",
}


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
        f"{'Redone' if was_reversal else 'Undone'}: {_deed(undone.change)}.",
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
        f"{number}. {ago(change.made_at).capitalize()}: {_as_made(change)}"
        for number, change in page.numbered
    ]
    offers: list[Offer] = [
        (f"Undo {number}", Undo(change=change.id)) for number, change in page.numbered
    ]
    await exchange.reply("\n".join(lines), offers=offers + page.turns)


def already_done(change: PastChange | None) -> str:
    """For a message whose change was committed, and whose own answer may never have been sent."""
    lines = [f"{INTERRUPTED} that is done{f': {_as_made(change)}' if change else ''}."]
    if change and change.is_undone:
        lines.append("It has been undone since.")
    elif change and change.kind is Kind.ADD and not change.is_reversal:
        lines.append(f"To see which photos I kept: /cat {change.names[0]}")
    return "\n".join([*lines, "To see or undo changes: /history"])


def _as_made(change: PastChange) -> str:
    return f"{'undoing ' * change.is_reversal}{_deed(change)}"


def _deed(change: PastChange) -> str:
    return DEEDS[change.kind].format(*change.names)
