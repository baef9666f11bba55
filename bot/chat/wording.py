"""Words that several answers share, and the one map from errors to words."""

from core import errors, limits
from core.flaws import Flaw
from models.heads import Species

APOLOGY = "Sorry, something went wrong on my side. Please try again in a moment."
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


def explain(error: errors.WhichcatError) -> str:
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
        case _:
            return _FIXED_EXPLANATIONS.get(type(error), APOLOGY)


_FIXED_EXPLANATIONS: dict[type[errors.WhichcatError], str] = {
    errors.NotAPhotoError: "That file is not a photo. Send a JPEG, PNG, WebP or HEIC picture.",
    errors.DamagedPhotoError: "That photo is damaged or cut short. Try another copy.",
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
}
