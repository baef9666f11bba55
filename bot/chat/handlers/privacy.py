"""Says what is stored, and deletes it on a typed confirmation."""

from bot.chat.actions import Erase
from bot.chat.exchange import Exchange, Offer
from bot.chat.messages import CONFIRMATIONS, Form
from bot.chat.wording.text import BLANK, Text, _, join, ngettext, sentences
from core import limits
from core.names import name_key

STATEMENT = [
    _("What I store, for this chat alone:"),
    _(
        "• Each cat's name and small pictures of its head, "
        "with the account id of whoever added them."
    ),
    _("• When each cat was seen."),
    ngettext(
        "• For {count} day: heads of cats that you only asked about, and what /undo needs.",
        "• For {count} days: heads of cats that you only asked about, and what /undo needs.",
        limits.DAYS_KEPT,
    ),
    _("• Your message to me, until I have answered it."),
    BLANK,
    sentences(
        _(
            "I never store people's faces, whole photos or where they were taken, "
            "and nothing you send trains a model."
        ),
        ngettext(
            "If this chat removes or blocks me, I delete it all after {count} day, unless "
            "you add me again.",
            "If this chat removes or blocks me, I delete it all after {count} days, unless "
            "you add me again.",
            limits.DAYS_AFTER_REMOVAL,
        ),
    ),
    BLANK,
    _("/export saves a copy, and /forget drops one cat. Deleting can't be undone."),
]


async def privacy(exchange: Exchange) -> None:
    offers: list[Offer] = [(_("Delete everything"), Erase(is_everything=True))]
    if exchange.message.is_group:
        offers.insert(0, (_("Delete my photos"), Erase(is_everything=False)))
    await exchange.reply(join("\n", STATEMENT), offers=offers)


async def erase(exchange: Exchange, action: Erase) -> None:
    galleries, message = exchange.app.galleries, exchange.message
    if action.is_everything:
        actor = await exchange.actor()
        actor.require_admin()
        warning = _(
            "This deletes every cat, photo and sighting here, and the undo history, for good."
        )
        if await _is_confirmed(exchange, Form.ERASE_EVERYTHING, warning):
            await galleries.erase_gallery(exchange.gallery, actor)
            await exchange.reply(_("Everything is deleted. To begin again, send /start"))
    elif await _is_confirmed(
        exchange, Form.ERASE_OWN, _("This deletes every cat photo that you sent here, for good.")
    ):
        await galleries.erase_person(exchange.gallery, message.sender)
        await exchange.reply(_("Your photos and your id are deleted. To see what is left: /cats"))


async def _is_confirmed(exchange: Exchange, form: Form, warning: Text) -> bool:
    typed, phrase = exchange.message.argument, CONFIRMATIONS[form]
    if not typed:
        how = _('To go ahead, type "{phrase}". Anything else cancels.', phrase=phrase)
        await exchange.ask_for_text(sentences(warning, how))
        return False
    if name_key(typed).strip('".') not in {phrase, name_key(phrase.to(exchange.message.language))}:
        await exchange.reply(_("Nothing was deleted. To try again, send /privacy"))
        return False
    return True
