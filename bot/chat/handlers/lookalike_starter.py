"""The local page's button that fetches a starter set of pets."""

from bot.chat.actions import FetchStarter
from bot.chat.exchange import Exchange, Offer
from bot.chat.platforms import LOCAL
from bot.chat.wording.text import _, join, sentences, verbatim
from core.catalogues import oxford
from core.catalogues.source import ADDING, DOWNLOADING
from core.errors import GoneError
from core.limits import MEGABYTE


async def starter_offers(exchange: Exchange) -> list[Offer]:
    # Only the host sits at the local page, so only there may a press use the host's disk.
    if exchange.message.place != LOCAL or await exchange.app.catalogues.has_pets():
        return []
    label = _("Get starter pets ({size} MB download)", size=oxford.IMAGES.size // MEGABYTE)
    return [(label, FetchStarter())]


async def fetch_starter(exchange: Exchange, action: FetchStarter) -> None:
    if exchange.message.place != LOCAL:
        raise GoneError
    starter, offers = exchange.app.catalogues.starter, await starter_offers(exchange)
    if offers and not action.only_asks:
        starter.start()
    if not offers:
        await exchange.reply(_("The pets are ready. Send /lookalike with a selfie."))
    elif starter.is_running:
        share = f"{starter.share:.0%}"
        progress = {
            DOWNLOADING: _("Downloading: {share}.", share=share),
            ADDING: _("Adding pets: {share}.", share=share),
        }.get(starter.stage, _("Connecting."))
        news = sentences(_("I'm fetching the starter pets, and you can go on chatting."), progress)
        await exchange.reply(
            join("\n", [news, verbatim(oxford.CREDIT)]),
            offers=[(_("Are they ready?"), FetchStarter(only_asks=True))],
        )
    else:
        # The failure is worded for the host, as on the command line.
        failure = verbatim(starter.failure or "") or _("The starter pets did not arrive.")
        await exchange.reply(failure, offers=offers)
