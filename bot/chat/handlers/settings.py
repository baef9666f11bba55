"""Shows and changes the settings that a chat's admins choose."""

from bot.chat.actions import Configure
from bot.chat.exchange import Exchange, Offer
from bot.chat.wording.text import BLANK, Text, _, join, layout
from core.permissions import Editors, GallerySettings

ANSWERS = {
    True: (_("In a group I answer every photo with a cat in it."), _("Answer every photo")),
    False: (_("In a group I answer only when asked."), _("Answer only when asked")),
}
EDITORS = {
    Editors.EVERYONE: (_("Anyone may change anything."), _("Anyone may change anything")),
    Editors.REGISTRANTS: (
        _(
            "Anyone may add cats and photos. Only admins and whoever registered a cat may rename, "
            "merge, archive or forget it, or remove its photos."
        ),
        _("Anyone adds, registrants edit"),
    ),
    Editors.ADMINS: (_("Only admins may add or change anything."), _("Only admins may change")),
}


async def settings(exchange: Exchange) -> None:
    (await exchange.actor()).require_admin()
    await _show(exchange, await exchange.app.galleries.settings(exchange.gallery))


async def configure(exchange: Exchange, action: Configure) -> None:
    galleries = exchange.app.galleries
    now = await galleries.settings(exchange.gallery)
    wanted = GallerySettings(
        now.answers_unasked if action.answers_unasked is None else action.answers_unasked,
        action.editors or now.editors,
    )
    await galleries.set_settings(exchange.gallery, await exchange.actor(), wanted)
    await _show(exchange, wanted, _("Saved."))


async def _show(exchange: Exchange, now: GallerySettings, opening: Text | None = None) -> None:
    lines = [
        _("This gallery's key is {key}", key=exchange.gallery),
        layout("• {rule}", rule=ANSWERS[now.answers_unasked][0]),
        layout("• {rule}", rule=EDITORS[now.editors][0]),
    ]
    if exchange.message.is_group and not await exchange.channel.sees_every_photo():
        lines += [BLANK, exchange.channel.platform.when_blind]
    other = not now.answers_unasked
    offers: list[Offer] = [(ANSWERS[other][1], Configure(answers_unasked=other))]
    offers += [
        (label, Configure(editors=editors))
        for editors, (_, label) in EDITORS.items()
        if editors is not now.editors
    ]
    await exchange.reply(join("\n", [opening, *lines]), offers=offers)
