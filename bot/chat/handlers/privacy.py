"""Says what is stored, and deletes it on a typed confirmation."""

from bot.chat.actions import Erase
from bot.chat.exchange import Exchange, Offer
from bot.chat.messages import CONFIRMATIONS, Form
from core import limits
from core.names import name_key

STATEMENT = f"""What I store, for this chat alone:
• Each cat's name and small pictures of its head, with the account id of whoever added them.
• When each cat was seen.
• For {limits.DAYS_KEPT} days: heads of cats that you only asked about, and what /undo needs.
• Your message to me, until I have answered it.

I never store people's faces, whole photos or where they were taken, and nothing you send \
trains a model. If this chat removes or blocks me, I delete it all after \
{limits.DAYS_AFTER_REMOVAL} days, unless you add me again.

/export saves a copy, and /forget drops one cat. Deleting can't be undone."""


async def privacy(exchange: Exchange) -> None:
    offers: list[Offer] = [("Delete everything", Erase(is_everything=True))]
    if exchange.message.is_group:
        offers.insert(0, ("Delete my photos", Erase(is_everything=False)))
    await exchange.reply(STATEMENT, offers=offers)


async def erase(exchange: Exchange, action: Erase) -> None:
    galleries, message = exchange.app.galleries, exchange.message
    if action.is_everything:
        actor = await exchange.actor()
        actor.require_admin()
        what = "every cat, photo and sighting here, and the undo history"
        if await _is_confirmed(exchange, Form.ERASE_EVERYTHING, what):
            await galleries.erase_gallery(exchange.gallery, actor)
            await exchange.reply("Everything is deleted. To begin again, send /start")
    elif await _is_confirmed(exchange, Form.ERASE_OWN, "every cat photo that you sent here"):
        await galleries.erase_person(exchange.gallery, message.sender)
        await exchange.reply("Your photos and your id are deleted. To see what is left: /cats")


async def _is_confirmed(exchange: Exchange, form: Form, what: str) -> bool:
    typed, phrase = exchange.message.argument, CONFIRMATIONS[form]
    if not typed:
        await exchange.ask_for_text(
            f'This deletes {what}, for good. To go ahead, type "{phrase}". Anything else cancels.'
        )
        return False
    if name_key(typed).strip('".') != phrase:
        await exchange.reply("Nothing was deleted. To try again, send /privacy")
        return False
    return True
