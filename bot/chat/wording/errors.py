"""The one map from errors to words."""

from bot.chat.wording.notices import APOLOGY
from bot.chat.wording.phrases import A_SPECIES, NO_CATS_YET
from core import errors, limits
from core.limits import MEGABYTE


def explain(error: Exception) -> str:
    """The cause, then the next step."""
    match error:
        case errors.UnreadableFileError(reason):
            return f"I can't open that file: {reason}."
        case errors.FileTooLargeError(limit):
            return f"That file is over the limit of {limit // MEGABYTE} MB. Send a smaller copy."
        case errors.TooManyPixelsError(limit):
            return (
                f"That photo is over the limit of {limit // 10**6} megapixels. Send a smaller copy."
            )
        case errors.NotACatError(species):
            return (
                f"That looks like {A_SPECIES[species]}, not a cat. Send a photo of the cat's face."
            )
        case errors.NotYourCatError(name):
            return f"Only an admin, or whoever registered {name}, can do that. Please ask them."
        case errors.NameTakenError(name):
            return (
                f"Another cat here is called {name}, so nothing has changed. "
                "Give that one a new name with /rename first, or /merge the two."
            )
        case errors.ArchivedError(name):
            return (
                f"{name} is archived. If this is another cat, choose another name. "
                f"If it has come back: /restore {name}"
            )
        case _:
            return _FIXED_EXPLANATIONS.get(type(error), APOLOGY)


_FIXED_EXPLANATIONS: dict[type[Exception], str] = {
    errors.DatabaseUnavailableError: (
        "I can't reach my database just now, so I couldn't finish that. Please try again soon."
    ),
    errors.DiskFullError: (
        "My disk is full, so I couldn't finish that. Please ask whoever runs me to make room."
    ),
    errors.NotAPhotoError: "That file is not a photo. Send a JPEG, PNG, WebP or HEIC picture.",
    errors.DamagedPhotoError: "That photo is damaged or cut short. Try another copy.",
    errors.DecoderFailedError: "I couldn't read that photo. Try a copy in another format.",
    errors.SideTooLongError: (
        f"That photo is over the limit of {limits.PHOTO_SIDE:,} pixels on one side. Crop it."
    ),
    errors.DownloadError: "I couldn't download that photo. Please send it again.",
    errors.NoHeadError: "I can't find a face in that photo. Try a closer one, from the front.",
    errors.NoNameError: "The cat needs a name. Put it after the command, like /register Mochi",
    errors.NameTooLongError: (
        f"That name is over the limit of {limits.NAME_CHARACTERS} characters. Try a shorter one."
    ),
    errors.GalleryFullError: (
        f"This gallery is at its limit of {limits.CATS_IN_GALLERY:,} cats. Use a second one."
    ),
    errors.CatFullError: (
        f"This cat is at the limit of {limits.PHOTOS_OF_CAT} photos, which is plenty to know it by."
    ),
    errors.TooManyPhotosError: (
        f"That is over the limit of {limits.PHOTOS_A_MINUTE} photos a minute. Wait, then resend."
    ),
    errors.GoneError: "That button has expired. Please send the photo or the command again.",
    errors.AdminsOnlyError: "Only an admin of this chat can do that. Please ask one.",
    errors.NotYourChangeError: "Only an admin, or whoever made that change, can undo it.",
    errors.NothingToUndoError: "There is nothing for you to undo. To see all changes: /history",
    errors.AlreadyUndoneError: "That is already undone. To see other changes: /history",
    errors.OvertakenError: "A later change has replaced that one. Undo it first, from /history",
    errors.ZipIsNoPhotoError: "That file is a zip, not a photo. To add its cats, use /import",
    errors.NotAZipError: "That file is not a zip, or it is damaged. Zip the folders and try again.",
    errors.ZipTooFullError: (
        f"That zip is over the limit of {limits.PHOTOS_IN_CHAT_ZIP:,} photos. Split it up."
    ),
    errors.ZipUnpacksTooLargeError: (
        f"That zip unpacks to over {limits.ZIP_GROWTH} times its size, which is the limit. "
        "Zip only the photos."
    ),
    errors.ManifestTooLargeError: (
        f"That export's manifest is over the limit of {limits.CHAT_MANIFEST_BYTES // MEGABYTE} MB "
        "for a chat. Ask whoever runs me to use: whichcat import"
    ),
    errors.BrokenManifestError: (
        "That export's manifest is damaged, or comes from a newer whichcat. Export it again."
    ),
    errors.NothingToImportError: (
        "I found no photos with a cat's name. "
        "Put each cat's photos in a folder named after it, or name them like Luna_1.jpg"
    ),
    errors.NamelessPhotoError: (
        "Nothing says which cat it is. Put it in the cat's folder, or name it like Luna_1.jpg"
    ),
    errors.SameFolderNameError: (
        "Another folder's name would make the same cat. Rename it, or merge the two."
    ),
    errors.NothingToExportError: NO_CATS_YET,
}
