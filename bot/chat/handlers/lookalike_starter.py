"""The local page's button that fetches a starter set of pets."""

from bot.chat.actions import FetchStarter
from bot.chat.exchange import Exchange, Offer
from bot.chat.platforms import LOCAL
from core.catalogues import oxford
from core.errors import GoneError
from core.limits import MEGABYTE


async def starter_offers(exchange: Exchange) -> list[Offer]:
    # Only the host sits at the local page, so only there may a press use the host's disk.
    if exchange.message.place != LOCAL or await exchange.app.catalogues.has_pets():
        return []
    return [(f"Get starter pets ({oxford.IMAGES.size // MEGABYTE} MB download)", FetchStarter())]


async def fetch_starter(exchange: Exchange, action: FetchStarter) -> None:
    if exchange.message.place != LOCAL:
        raise GoneError
    starter, offers = exchange.app.catalogues.starter, await starter_offers(exchange)
    if offers and not action.only_asks:
        starter.start()
    if not offers:
        await exchange.reply("The pets are ready. Send /lookalike with a selfie.")
    elif starter.is_running:
        await exchange.reply(
            f"I'm fetching the starter pets, and you can go on chatting. {starter.progress}.\n"
            f"{oxford.CREDIT}",
            offers=[("Are they ready?", FetchStarter(only_asks=True))],
        )
    else:
        await exchange.reply(starter.failure or "The starter pets did not arrive.", offers=offers)
