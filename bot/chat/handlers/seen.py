"""Lists when each cat was last seen."""

from bot.chat.actions import ShowList
from bot.chat.exchange import Exchange
from bot.chat.handlers.pages import page_of
from bot.chat.wording.phrases import NO_CATS_YET, ago
from bot.chat.wording.text import BLANK, Text, _, join, ngettext
from core.entities import LastSeen

LINES_A_PAGE = 15


async def seen(exchange: Exchange, action: ShowList | None = None) -> None:
    cats = await exchange.app.sightings.last_seen(exchange.gallery)
    if not cats:
        await exchange.reply(NO_CATS_YET)
        return
    page = page_of(cats, LINES_A_PAGE, action or ShowList(of="seen"))
    heading = _("Last seen, longest missing first{page}:", page=page.position)
    advice = _("Send me a photo whenever you see one of them.")
    lines = [heading, *map(_line, page.items), BLANK, advice]
    await exchange.reply(join("\n", lines), offers=page.navigation)


def _line(cat: LastSeen) -> Text:
    if cat.seen_at is None:
        return _("• {name}: not seen yet", name=cat.name)
    return ngettext(
        "• {name}: {time} ({count} sighting)",
        "• {name}: {time} ({count} sightings)",
        cat.times,
        name=cat.name,
        time=ago(cat.seen_at),
    )
