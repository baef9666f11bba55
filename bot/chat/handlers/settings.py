"""Shows and changes the settings that a chat's admins choose."""

from bot.chat.actions import Configure
from bot.chat.exchange import Exchange, Offer
from core.permissions import Editors, GallerySettings

ANSWERS = {
    True: ("every photo with a cat in it", "Answer every photo"),
    False: ("only when asked", "Answer only when asked"),
}
EDITORS = {
    Editors.EVERYONE: ("Anyone may change anything.", "Anyone may change anything"),
    Editors.REGISTRANTS: (
        "Anyone may add cats and photos. Only admins and whoever registered a cat may rename, "
        "merge, archive or forget it, or remove its photos.",
        "Anyone adds, registrants edit",
    ),
    Editors.ADMINS: ("Only admins may add or change anything.", "Only admins may change"),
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
    await _show(exchange, wanted, "Saved.\n")


async def _show(exchange: Exchange, now: GallerySettings, opening: str = "") -> None:
    lines = [
        f"{opening}This gallery's key is {exchange.gallery}",
        f"• In a group I answer {ANSWERS[now.answers_unasked][0]}.",
        f"• {EDITORS[now.editors][0]}",
    ]
    if exchange.message.is_group and not await exchange.channel.sees_every_photo():
        lines += ["", exchange.channel.platform.when_blind]
    other = not now.answers_unasked
    offers: list[Offer] = [(ANSWERS[other][1], Configure(answers_unasked=other))]
    offers += [
        (label, Configure(editors=editors))
        for editors, (_, label) in EDITORS.items()
        if editors is not now.editors
    ]
    await exchange.reply("\n".join(lines), offers=offers)
