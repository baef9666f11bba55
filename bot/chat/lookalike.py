"""Answers with the pets that look most like a person or a pet."""

from bot.chat.exchange import Exchange
from bot.chat.lookalike_actions import LookalikeAction
from bot.chat.wording import explain
from core import drawing
from core.errors import NoHeadError, PhotoError
from core.lookalikes import Resemblance
from core.photos import from_jpeg
from core.storage.pictures import load_jpegs

PETS_SHOWN = 3
NOTHING_TO_COMPARE = (
    "I have no other pets to compare with yet. Add cats with /register, "
    "or ask whoever runs me to add pets with: whichcat catalog add FOLDER"
)


async def lookalike(exchange: Exchange) -> None:
    if not exchange.photos:
        await exchange.ask_for_photos(
            "Send me a selfie or a pet's photo, and I'll find its look-alikes."
        )
    for photo in exchange.photos:
        try:
            found = await exchange.app.lookalikes.of_photo(
                exchange.message.gallery, await photo(), PETS_SHOWN
            )
        except (PhotoError, NoHeadError) as error:
            await exchange.reply(explain(error))
        else:
            await _show(exchange, found)


async def press_lookalike(exchange: Exchange, action: LookalikeAction) -> None:
    gallery = exchange.message.gallery
    await _show(
        exchange, await exchange.app.lookalikes.of_kept_head(gallery, action.head, PETS_SHOWN)
    )


async def _show(exchange: Exchange, found: Resemblance) -> None:
    pets = [lookalike.pet for lookalike in found.lookalikes]
    async with exchange.app.database.reading() as connection:
        jpegs = await load_jpegs(connection, [pet.picture_id for pet in pets])
    # A catalogue may have been refreshed since the search.
    pets = [pet for pet in pets if pet.picture_id in jpegs]
    if not pets:
        await exchange.reply(NOTHING_TO_COMPARE)
        return
    portraits = [found.portrait, *(from_jpeg(jpegs[pet.picture_id]) for pet in pets)]
    sheet = await exchange.app.worker.run(drawing.contact_sheet, portraits, 0)
    lines = [f"{number}. {pet.name} ({pet.species})" for number, pet in enumerate(pets, 1)]
    await exchange.reply("\n".join(["The closest look-alikes:", *lines]), sheet)
