"""Words that several answers share, and the one map from errors to words."""

import time
from collections.abc import Mapping

from core import errors, limits
from core.flaws import Flaw
from models.heads import Species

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
HOW_TO_REGISTER = "To teach me a cat, send /register and its name with a few photos."
NO_CATS_YET = f"No cats are registered here yet. {HOW_TO_REGISTER}"
A_SPECIES = {Species.CAT: "a cat", Species.DOG: "a dog", Species.HUMAN: "a person"}
FLAWS = {
    Flaw.TOO_SMALL: "The face is too small to see well. A closer photo helps.",
    Flaw.BLURRED: "The face is blurred. A sharper photo helps.",
    Flaw.TOO_DARK: "The photo is too dark to see well. More light helps.",
    Flaw.TURNED_AWAY: "The face is turned away or hidden. A photo from the front helps.",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def either(names: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", limits.SECONDS_A_DAY), ("hour", 60 * 60), ("minute", 60)):
        if seconds >= length:
            return f"{count(int(seconds // length), unit)} ago"
    return "just now"


def about_photos(problems: Mapping[str, list[int]], photos: int) -> list[str]:
    """A line for each problem, with the numbers of its photos if the message had several."""
    return [
        f"Photo{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}: " * (photos > 1) + problem
        for problem, numbers in problems.items()
    ]


def explain(error: Exception) -> str:
    """The cause, then the next step."""
    match error:
        case errors.UnreadableFileError(reason):
            return f"I can't open that file: {reason}."
        case errors.FileTooLargeError(limit):
            return f"That file is over the limit of {limit // 10**6} MB. Send a smaller copy."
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
        f"That export's manifest is over the limit of {limits.CHAT_MANIFEST_BYTES // 10**6} MB "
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
