"""What the bot says when something goes wrong: its notices, and the one map of errors."""

from bot.chat.wording.phrases import NO_CATS_YET
from bot.chat.wording.text import Text, _, ngettext
from core import errors, limits
from core.errors import ZipFault
from core.limits import MEGABYTE
from models.heads import Species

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


def explain(error: Exception) -> Text:
    """The cause, then the next step."""
    match error:
        case errors.UnreadableFileError(reason):
            return _FILE_FAULTS.get(reason) or _("I can't open that file: {reason}.", reason=reason)
        case errors.FileTooLargeError(limit):
            return _(
                "That file is over the limit of {size} MB. Send a smaller copy.",
                size=limit // MEGABYTE,
            )
        case errors.TooManyPixelsError(limit):
            return ngettext(
                "That photo is over the limit of {count} megapixel. Send a smaller copy.",
                "That photo is over the limit of {count} megapixels. Send a smaller copy.",
                limit // 10**6,
            )
        case errors.NotACatError(Species.DOG):
            return _("That looks like a dog, not a cat. Send a photo of the cat's face.")
        case errors.NotACatError():
            return _("That looks like a person, not a cat. Send a photo of the cat's face.")
        case errors.NotYourCatError(name):
            return _(
                "Only an admin, or whoever registered {name}, can do that. Please ask them.",
                name=name,
            )
        case errors.NameTakenError(name):
            return _(
                "Another cat here is called {name}, so nothing has changed. "
                "Give that one a new name with /rename first, or /merge the two.",
                name=name,
            )
        case errors.ArchivedError(name):
            return _(
                "{name} is archived. If this is another cat, choose another name. "
                "If it has come back: /restore {name}",
                name=name,
            )
        case _:
            return _FIXED_EXPLANATIONS.get(type(error), APOLOGY)


_FILE_FAULTS: dict[str | ZipFault, Text] = {
    ZipFault.PASSWORD: _("I can't open that file: the zip has a password."),
    ZipFault.COMPRESSION: _("I can't open that file: the zip uses an unusual compression."),
    ZipFault.DAMAGED: _("I can't open that file: the zip is damaged."),
    ZipFault.MISSING: _("I can't open that file: it is missing from the export."),
}
_FIXED_EXPLANATIONS: dict[type[Exception], Text] = {
    errors.DatabaseUnavailableError: _(
        "I can't reach my database just now, so I couldn't finish that. Please try again soon."
    ),
    errors.DiskFullError: _(
        "My disk is full, so I couldn't finish that. Please ask whoever runs me to make room."
    ),
    errors.NotAPhotoError: _("That file is not a photo. Send a JPEG, PNG, WebP or HEIC picture."),
    errors.DamagedPhotoError: _("That photo is damaged or cut short. Try another copy."),
    errors.DecoderFailedError: _("I couldn't read that photo. Try a copy in another format."),
    errors.SideTooLongError: ngettext(
        "That photo is over the limit of {count} pixel on one side. Crop it.",
        "That photo is over the limit of {count} pixels on one side. Crop it.",
        limits.PHOTO_SIDE,
    ),
    errors.DownloadError: _("I couldn't download that photo. Please send it again."),
    errors.NoHeadError: _("I can't find a face in that photo. Try a closer one, from the front."),
    errors.NoNameError: _("The cat needs a name. Put it after the command, like /register Mochi"),
    errors.NameTooLongError: ngettext(
        "That name is over the limit of {count} character. Try a shorter one.",
        "That name is over the limit of {count} characters. Try a shorter one.",
        limits.NAME_CHARACTERS,
    ),
    errors.GalleryFullError: ngettext(
        "This gallery is at its limit of {count} cat. Use a second one.",
        "This gallery is at its limit of {count} cats. Use a second one.",
        limits.CATS_IN_GALLERY,
    ),
    errors.CatFullError: ngettext(
        "This cat is at the limit of {count} photo, which is plenty to know it by.",
        "This cat is at the limit of {count} photos, which is plenty to know it by.",
        limits.PHOTOS_OF_CAT,
    ),
    errors.TooManyPhotosError: ngettext(
        "That is over the limit of {count} photo a minute. Wait, then resend.",
        "That is over the limit of {count} photos a minute. Wait, then resend.",
        limits.PHOTOS_A_MINUTE,
    ),
    errors.GoneError: _("That button has expired. Please send the photo or the command again."),
    errors.AdminsOnlyError: _("Only an admin of this chat can do that. Please ask one."),
    errors.NotYourChangeError: _("Only an admin, or whoever made that change, can undo it."),
    errors.NothingToUndoError: _("There is nothing for you to undo. To see all changes: /history"),
    errors.AlreadyUndoneError: _("That is already undone. To see other changes: /history"),
    errors.OvertakenError: _("A later change has replaced that one. Undo it first, from /history"),
    errors.ZipIsNoPhotoError: _("That file is a zip, not a photo. To add its cats, use /import"),
    errors.NotAZipError: _(
        "That file is not a zip, or it is damaged. Zip the folders and try again."
    ),
    errors.ZipTooFullError: ngettext(
        "That zip is over the limit of {count} photo. Split it up.",
        "That zip is over the limit of {count} photos. Split it up.",
        limits.PHOTOS_IN_CHAT_ZIP,
    ),
    errors.ZipUnpacksTooLargeError: ngettext(
        "That zip unpacks to over {count} time its size, which is the limit. Zip only the photos.",
        "That zip unpacks to over {count} times its size, which is the limit. Zip only the photos.",
        limits.ZIP_GROWTH,
    ),
    errors.ManifestTooLargeError: _(
        "That export's manifest is over the limit of {size} MB for a chat. "
        "Ask whoever runs me to use: whichcat import",
        size=limits.CHAT_MANIFEST_BYTES // MEGABYTE,
    ),
    errors.BrokenManifestError: _(
        "That export's manifest is damaged, or comes from a newer whichcat. Export it again."
    ),
    errors.NothingToImportError: _(
        "I found no photos with a cat's name. "
        "Put each cat's photos in a folder named after it, or name them like Luna_1.jpg"
    ),
    errors.NamelessPhotoError: _(
        "Nothing says which cat it is. Put it in the cat's folder, or name it like Luna_1.jpg"
    ),
    errors.SameFolderNameError: _(
        "Another folder's name would make the same cat. Rename it, or merge the two."
    ),
    errors.NothingToExportError: NO_CATS_YET,
}
