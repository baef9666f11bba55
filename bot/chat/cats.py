"""Lists a gallery's cats."""

import math

from bot.chat.exchange import Exchange, ListCats, Offer
from bot.chat.who import HOW_TO_REGISTER
from bot.chat.wording import count

CATS_A_PAGE = 20


async def cats(exchange: Exchange) -> None:
    await page_of_cats(exchange, ListCats(page=1))


async def page_of_cats(exchange: Exchange, action: ListCats) -> None:
    registered = await exchange.app.registry.cats(exchange.message.gallery)
    if not registered:
        await exchange.reply(f"No cats are registered here yet. {HOW_TO_REGISTER}")
        return
    pages = math.ceil(len(registered) / CATS_A_PAGE)
    page = min(action.page, pages)
    shown = registered[(page - 1) * CATS_A_PAGE : page * CATS_A_PAGE]
    position = f" (page {page} of {pages})" if pages > 1 else ""
    lines = [f"I know {count(len(registered), 'cat')} here{position}:"]
    lines += [f"• {cat.name}: {count(cat.photos, 'photo')}" for cat in shown]
    offers: list[Offer] = [("Next page", ListCats(page=page + 1))] if page < pages else []
    await exchange.reply("\n".join(lines), offers=offers)
