"""Says what is stored, and deletes it on a typed confirmation."""

from bot.chat.actions import Erase
from bot.chat.exchange import Exchange, Offer
from bot.chat.messages import CONFIRMATIONS, Form
from bot.chat.wording.text import _, join, ngettext, sentences
from core import limits
from core.names import name_key

STORED = _(
    "What I store, for this chat alone:\n"
    "• Each cat's name and small pictures of its head, with the account id of whoever added them.\n"
    "• When each cat was seen."
)
EXPIRING = ngettext(
    "• For {count} day: heads of cats that you only asked about, and what /undo needs.",
    "• For {count} days: heads of cats that you only asked about, and what /undo needs.",
    limits.DAYS_KEPT,
)
NOT_STORED = _(
    "I never store people's faces, whole photos or where they were taken, "
    "and nothing you send trains a model."
)
REMOVAL = ngettext(
    "If this chat removes or blocks me, I delete it all after {count} day, unless "
    "you add me again.",
    "If this chat removes or blocks me, I delete it all after {count} days, unless "
    "you add me again.",
    limits.DAYS_AFTER_REMOVAL,
)
WARNINGS = {
    Form.ERASE_EVERYTHING: _(
        "This deletes every cat, photo and sighting here, and the undo history, for good."
    ),
    Form.ERASE_OWN: _("This deletes every cat photo that you sent here, for good."),
}


async def privacy(exchange: Exchange) -> None:
    offers: list[Offer] = [(_("Delete everything"), Erase(is_everything=True))]
    if exchange.message.is_group:
        offers.insert(0, (_("Delete my photos"), Erase(is_everything=False)))
    stored = join("\n", [STORED, EXPIRING, _("• Your message to me, until I have answered it.")])
    advice = _("/export saves a copy, and /forget drops one cat. Deleting can't be undone.")
    text = join("\n\n", [stored, sentences(NOT_STORED, REMOVAL), advice])
    await exchange.reply(text, offers=offers)


async def erase(exchange: Exchange, action: Erase) -> None:
    galleries, message = exchange.app.galleries, exchange.message
    if action.is_everything:
        actor = await exchange.actor()
        actor.require_admin()
        if await _is_confirmed(exchange, Form.ERASE_EVERYTHING):
            await galleries.erase_gallery(exchange.gallery, actor)
            await exchange.reply(_("Everything is deleted. To begin again, send /start"))
    elif await _is_confirmed(exchange, Form.ERASE_OWN):
        await galleries.erase_person(exchange.gallery, message.sender)
        await exchange.reply(_("Your photos and your id are deleted. To see what is left: /cats"))


async def _is_confirmed(exchange: Exchange, form: Form) -> bool:
    typed, phrase = exchange.message.argument, CONFIRMATIONS[form]
    if not typed:
        how = _('To go ahead, type "{phrase}". Anything else cancels.', phrase=phrase)
        await exchange.ask_for_text(sentences(WARNINGS[form], how))
        return False
    if name_key(typed).strip('".') not in {phrase, name_key(phrase.to(exchange.message.language))}:
        await exchange.reply(_("Nothing was deleted. To try again, send /privacy"))
        return False
    return True
