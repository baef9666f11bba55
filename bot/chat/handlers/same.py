"""Answers whether two photos show the same cat."""

from bot.chat.exchange import Exchange
from bot.chat.wording.errors import explain
from bot.chat.wording.phrases import about_photo
from bot.chat.wording.results import describe_pair
from bot.chat.wording.text import _
from core.errors import NoHeadError, NotACatError, PhotoError
from core.images import drawing
from core.recognition.verification import main_cat, verify


async def same(exchange: Exchange) -> None:
    if len(exchange.photos) != 2:
        await exchange.ask_for_photos(
            _("Send me two photos together, and I'll say if they show the same cat.")
        )
        return
    worker, vision = exchange.app.worker, exchange.app.vision
    portraits = []
    for number, photo in enumerate(exchange.photos, 1):
        try:
            portraits.append(await worker.run(main_cat, vision, await photo()))
        except (PhotoError, NoHeadError, NotACatError) as error:
            await exchange.reply(about_photo(number, explain(error)))
            return
    found = await worker.run(verify, vision, portraits[0], portraits[1])
    await exchange.reply(describe_pair(found), await worker.run(drawing.contact_sheet, portraits))
