"""The bot's first words, in a private chat and in a group."""

from bot.chat.exchange import Exchange
from bot.chat.wording.phrases import HOW_TO_REGISTER
from bot.chat.wording.text import Text, _, join, sentences


async def start(exchange: Exchange) -> None:
    if exchange.message.is_group:
        await greet(exchange)
        return
    await exchange.reply(
        _(
            "Hello! I tell cats apart.\n"
            "First send /register and your cat's name, with 3 or more photos of its face. "
            "Then send me any photo, and I'll say which cat it is.\n"
            "See /help for the rest."
        )
    )


async def greet(exchange: Exchange) -> None:
    hello = sentences(_("Hello! I tell cats apart."), HOW_TO_REGISTER)
    more = _("See /help for the rest, and /privacy for what I store.")
    await exchange.reply(join("\n\n", [hello, await how_photos_arrive(exchange), more]))


async def how_photos_arrive(exchange: Exchange) -> Text:
    if not await exchange.channel.sees_every_photo():
        return exchange.channel.platform.when_blind
    if (await exchange.app.galleries.settings(exchange.gallery)).answers_unasked:
        return _("I can see photos here, and answer those with a cat. Admins can change /settings")
    return _("I can see photos here, but answer only when asked with /who")
