"""What the bot says about its own troubles."""

from core import errors, limits

APOLOGY = "Sorry, something went wrong on my side. Please try again in a moment."
TOO_BUSY = (
    "I'm too busy: my queue is full, so I skipped that message, and perhaps some just before it. "
    "Please send again in a few minutes whatever gets no answer."
)
GIVEN_UP = (
    f"Sorry, I crashed {limits.CRASHES_OF_A_MESSAGE} times on that message, so I have given up on "
    "it. Please try another copy of the file, or tell whoever runs me."
)
WITHDRAWN = "I stopped working on that message, because it was deleted from my queue meanwhile."
INTERRUPTED = "I was interrupted, but"
ALREADY_ERASED = f"{INTERRUPTED} what you asked me to delete is deleted."
DELAYED = {
    errors.DatabaseUnavailableError: (
        "I can't reach my database just now. I'll answer as soon as it is back."
    ),
    errors.DiskFullError: "My disk is full. I'll answer once whoever runs me has made room.",
}
NO_PICTURE = "I couldn't send the picture that goes with this."
NO_UPLOADS = "I'm not allowed to send pictures or files here. An admin can allow that."
NO_MORE_MESSAGES = "I may send no more messages here. For all of it, ask me in a direct message."
