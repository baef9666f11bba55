"""Answers with the pets that look most like a person or a pet."""

from collections.abc import Callable, Sequence
from functools import partial

from bot.chat.actions import FetchStarter, FindLookalikes, MoreLookalikes
from bot.chat.exchange import Exchange, Offer
from bot.chat.platforms import LOCAL
from bot.chat.wording.errors import explain
from bot.chat.wording.results import HOW_TO_ADD_PETS, describe_pets, species_in
from bot.chat.wording.text import Text, _, join, ngettext, sentences, verbatim
from core import limits
from core.entities import Pet
from core.errors import GoneError, NoHeadError, PhotoError
from core.limits import MEGABYTE
from core.lookalikes import cards
from core.lookalikes.catalogues import oxford
from core.lookalikes.catalogues.source import ADDING, DOWNLOADING
from core.lookalikes.finder import Resemblance, choose
from core.lookalikes.shelves import PETS
from models.heads import Species

PETS_SHOWN = 3
PETS_OFFERED = 12
# Enough for a full group photo, and for catalogues with several photos of each pet.
PHOTOS_RANKED = 60


async def lookalike(exchange: Exchange) -> None:
    if not exchange.photos:
        if starter := await _starter_offers(exchange):
            await exchange.reply(_("I have no catalogue of pets yet."), offers=starter)
        await exchange.ask_for_photos(
            _(
                "Send me a selfie or a pet's photo, and I'll find its look-alikes. "
                "For one kind only, use /lookalike cats or /lookalike dogs."
            )
        )
    species = species_in(exchange.message.argument)
    for photo in exchange.photos:
        try:
            faces, left_out = await exchange.app.lookalikes.of_each_face(
                exchange.gallery, await photo(), PHOTOS_RANKED, species
            )
        except (PhotoError, NoHeadError) as error:
            await exchange.reply(explain(error))
        else:
            await _answer(exchange, faces, species, left_out)


async def find_lookalikes(exchange: Exchange, action: FindLookalikes) -> None:
    face = await exchange.app.lookalikes.of_kept_head(exchange.gallery, action.head, PHOTOS_RANKED)
    await _answer(exchange, [face])


async def more_lookalikes(exchange: Exchange, action: MoreLookalikes) -> None:
    pets = await exchange.app.lookalikes.pets(exchange.gallery, action.pictures)
    first = action.first_number
    offers = _more(_("Show more"), pets[PETS_SHOWN:], first + PETS_SHOWN)
    await _show(exchange, _("More look-alikes:"), pets[:PETS_SHOWN], cards.row_card, offers, first)


async def _answer(
    exchange: Exchange,
    faces: Sequence[Resemblance],
    species: Sequence[Species] = PETS,
    left_out: int = 0,
) -> None:
    faces = [face for face in faces if face.lookalikes]
    choices = [pets[:PETS_OFFERED] for pets in choose([face.lookalikes for face in faces])]
    starter = await _starter_offers(exchange)
    if not faces:
        await exchange.reply(_nothing_to_compare(species, bool(starter)), offers=starter)
    elif len(faces) == 1:
        (pets,) = choices
        card = partial(cards.best_card, faces[0].portrait)
        offers = _more(_("Show more"), pets[PETS_SHOWN:], PETS_SHOWN + 1) + starter
        await _show(exchange, _("The closest look-alikes:"), pets[:PETS_SHOWN], card, offers)
    else:
        heading = _("A look-alike for each face, from left to right:")
        if left_out:
            n = limits.HEADS_IN_PHOTO
            most = ngettext(
                "I answer for {count} face at most.", "I answer for {count} faces at most.", n
            )
            heading = sentences(most, heading)
        card = partial(cards.pairs_card, [face.portrait for face in faces])
        offers = [
            offer
            for number, pets in enumerate(choices, 1)
            for offer in _more(_("More for face {number}", number=number), pets[1:], 2)
        ]
        await _show(exchange, heading, [pets[0] for pets in choices], card, offers + starter)


async def _show(
    exchange: Exchange,
    heading: Text,
    pets: Sequence[Pet],
    draw: Callable[[Sequence[cards.Entry]], bytes],
    offers: Sequence[Offer],
    first_number: int = 1,
) -> None:
    picture = await exchange.app.lookalikes.card(pets, draw, first_number)
    await exchange.reply(join("\n", [heading, *describe_pets(pets, first_number)]), picture, offers)


def _more(label: Text, pets: Sequence[Pet], first_number: int) -> list[Offer]:
    pictures = [pet.picture_id for pet in pets]
    return [(label, MoreLookalikes(pictures=pictures, first_number=first_number))] if pets else []


def _nothing_to_compare(species: Sequence[Species], has_button: bool) -> Text:
    lack = {
        Species.CAT: _("I have no other cats to compare with yet."),
        Species.DOG: _("I have no other dogs to compare with yet."),
    }
    return sentences(
        lack[species[0]] if len(species) == 1 else _("I have no other pets to compare with yet."),
        _("Add cats with /register.") if Species.CAT in species else None,
        _("Press the button for a starter set, or add pets with: {how}", how=HOW_TO_ADD_PETS)
        if has_button
        else _("Whoever runs me can add pets with: {how}", how=HOW_TO_ADD_PETS),
    )


async def _starter_offers(exchange: Exchange) -> list[Offer]:
    # Only the host sits at the local page, so only there may a press use the host's disk.
    if exchange.message.place != LOCAL or await exchange.app.catalogues.has_pets():
        return []
    label = _("Get starter pets ({size} MB download)", size=oxford.IMAGES.size // MEGABYTE)
    return [(label, FetchStarter())]


async def fetch_starter(exchange: Exchange, action: FetchStarter) -> None:
    if exchange.message.place != LOCAL:
        raise GoneError
    starter, offers = exchange.app.catalogues.starter, await _starter_offers(exchange)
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
