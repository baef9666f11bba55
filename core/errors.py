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


class NewerDatabaseError(SetupError): ...


class StorageError(WhichcatError):
    """The database failed, whatever was asked of it. The text is for the host, never for a chat."""


class DatabaseUnavailableError(StorageError): ...


class DiskFullError(StorageError): ...


class PhotoError(WhichcatError):
    """One file is unusable; the others that came with it go on."""


class NotAPhotoError(PhotoError): ...


class DamagedPhotoError(PhotoError): ...


class DecoderFailedError(PhotoError): ...


class SideTooLongError(PhotoError): ...


class ZipIsNoPhotoError(PhotoError): ...


class DownloadError(PhotoError): ...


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


class NoHeadError(WhichcatError): ...


@dataclass
class NotACatError(WhichcatError):
    species: Species


class NoNameError(WhichcatError): ...


class NameTooLongError(WhichcatError): ...


class GalleryFullError(WhichcatError): ...


class CatFullError(WhichcatError): ...


class TooManyPhotosError(WhichcatError): ...


class GoneError(WhichcatError):
    """What a button refers to has expired or been deleted."""


class AdminsOnlyError(WhichcatError): ...


@dataclass
class NotYourCatError(WhichcatError):
    name: str


class NotYourChangeError(WhichcatError): ...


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


class NothingToUndoError(WhichcatError): ...


class AlreadyUndoneError(WhichcatError): ...


class OvertakenError(WhichcatError):
    """Later changes have altered everything that a change did."""


class NotAZipError(WhichcatError): ...


class ZipTooFullError(WhichcatError): ...


class ZipUnpacksTooLargeError(WhichcatError): ...


class ManifestTooLargeError(WhichcatError): ...


class BrokenManifestError(WhichcatError): ...


class NothingToImportError(WhichcatError): ...


class NamelessPhotoError(WhichcatError): ...


class SameFolderNameError(WhichcatError): ...


class NothingToExportError(WhichcatError): ...
