"""What can go wrong that a user or a host can put right. `bot.chat.wording` words these."""

from dataclasses import dataclass
from enum import Enum
from typing import Self

from models.heads import Species


class WhichcatError(Exception):
    def alone(self) -> Self:
        """For keeping in a list: a traceback's frames would hold the photo in memory."""
        self.__cause__ = self.__context__ = None
        return self.with_traceback(None)


class SetupError(WhichcatError):
    """A fault in the host's settings or files. Its text is for the host, never for a chat."""


class NewerDatabaseError(SetupError):
    pass


class StorageError(WhichcatError):
    """The database failed, whatever was asked of it. The text is for the host, never for a chat."""


class DatabaseUnavailableError(StorageError):
    pass


class DiskFullError(StorageError):
    pass


class PhotoError(WhichcatError):
    """One file is unusable; the others that came with it go on."""


class NotAPhotoError(PhotoError):
    pass


class DamagedPhotoError(PhotoError):
    pass


class DecoderFailedError(PhotoError):
    pass


class SideTooLongError(PhotoError):
    pass


class ZipIsNoPhotoError(PhotoError):
    pass


class DownloadError(PhotoError):
    pass


ZipFault = Enum("ZipFault", "PASSWORD COMPRESSION DAMAGED MISSING")


@dataclass
class UnreadableFileError(PhotoError):
    reason: ZipFault | str
    """A string is the operating system's, about a file on the host."""


@dataclass
class FileTooLargeError(PhotoError):
    limit: int


@dataclass
class TooManyPixelsError(PhotoError):
    limit: int


class NoHeadError(WhichcatError):
    pass


@dataclass
class NotACatError(WhichcatError):
    species: Species


class NoNameError(WhichcatError):
    pass


class NameTooLongError(WhichcatError):
    pass


class GalleryFullError(WhichcatError):
    pass


class CatFullError(WhichcatError):
    pass


class TooManyPhotosError(WhichcatError):
    pass


class GoneError(WhichcatError):
    """What a button refers to has expired or been deleted."""


class AdminsOnlyError(WhichcatError):
    pass


@dataclass
class NotYourCatError(WhichcatError):
    name: str


class NotYourChangeError(WhichcatError):
    pass


@dataclass
class NameTakenError(WhichcatError):
    name: str


@dataclass
class ArchivedError(WhichcatError):
    name: str


@dataclass
class ClaimedError(WhichcatError):
    """A head has been given to this other cat since its button was made."""

    cat: int
    name: str


class NothingToUndoError(WhichcatError):
    pass


class AlreadyUndoneError(WhichcatError):
    pass


class OvertakenError(WhichcatError):
    """Later changes have altered everything that a change did."""


class NotAZipError(WhichcatError):
    pass


class ZipTooFullError(WhichcatError):
    pass


class ZipUnpacksTooLargeError(WhichcatError):
    pass


class ManifestTooLargeError(WhichcatError):
    pass


class BrokenManifestError(WhichcatError):
    pass


class NothingToImportError(WhichcatError):
    pass


class NamelessPhotoError(WhichcatError):
    pass


class SameFolderNameError(WhichcatError):
    pass


class NothingToExportError(WhichcatError):
    pass
