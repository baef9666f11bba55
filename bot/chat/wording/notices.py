"""What the bot says about its own troubles."""

from bot.chat.wording.text import _, ngettext
from core import errors, limits

APOLOGY = _("Sorry, something went wrong on my side. Please try again in a moment.")
TOO_BUSY = _(
    "I'm too busy: my queue is full, so I skipped that message, and perhaps some just before it. "
    "Please send again in a few minutes whatever gets no answer."
)
GIVEN_UP = ngettext(
    "Sorry, I crashed {count} time on that message, so I have given up on it. "
    "Please try another copy of the file, or tell whoever runs me.",
    "Sorry, I crashed {count} times on that message, so I have given up on it. "
    "Please try another copy of the file, or tell whoever runs me.",
    limits.CRASHES_OF_A_MESSAGE,
)
WITHDRAWN = _("I stopped working on that message, because it was deleted from my queue meanwhile.")
ALREADY_ERASED = _("I was interrupted, but what you asked me to delete is deleted.")
DELAYED = {
    errors.DatabaseUnavailableError: _(
        "I can't reach my database just now. I'll answer as soon as it is back."
    ),
    errors.DiskFullError: _("My disk is full. I'll answer once whoever runs me has made room."),
}
NO_PICTURE = _("I couldn't send the picture that goes with this.")
NO_UPLOADS = _("I'm not allowed to send pictures or files here. An admin can allow that.")
NO_MORE_MESSAGES = _("I may send no more messages here. For all of it, ask me in a direct message.")
