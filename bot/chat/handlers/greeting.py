"""The bot's first words, in a private chat and in a group."""

from bot.chat.exchange import Exchange
from bot.chat.wording.phrases import HOW_TO_REGISTER


async def start(exchange: Exchange) -> None:
    if exchange.message.is_group:
        await greet(exchange)
        return
    await exchange.reply(
        "Hello! I tell cats apart.\n"
        "First send /register and your cat's name, with 3 or more photos of its face. "
        "Then send me any photo, and I'll say which cat it is.\n"
        "See /help for the rest."
    )


async def greet(exchange: Exchange) -> None:
    await exchange.reply(
        f"Hello! I tell cats apart. {HOW_TO_REGISTER}\n\n{await how_photos_arrive(exchange)}\n\n"
        "See /help for the rest, and /privacy for what I store."
    )


async def how_photos_arrive(exchange: Exchange) -> str:
    if not await exchange.channel.sees_every_photo():
        return exchange.channel.platform.when_blind
    if (await exchange.app.galleries.settings(exchange.gallery)).answers_unasked:
        return "I can see photos here, and answer those with a cat. Admins can change /settings"
    return "I can see photos here, but answer only when asked with /who"
