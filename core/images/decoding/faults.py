"""Makes whatever a decoder raises the fault of one file, so that the files after it go on."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import UnidentifiedImageError

from core.errors import DamagedPhotoError, DecoderFailedError, NotAPhotoError, PhotoError
from core.memory import OverShareError

# Pillow's decoders share no error class.
SIGNS_OF_DAMAGE = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
)

log = logging.getLogger(__name__)


@contextmanager
def as_photo_errors() -> Iterator[None]:
    try:
        yield
    except (PhotoError, OverShareError):
        raise
    except UnidentifiedImageError as error:
        raise NotAPhotoError from error
    except SIGNS_OF_DAMAGE as error:
        raise DamagedPhotoError from error
    except Exception as error:
        # The file may be sound and the library at fault, which only the host can put right.
        log.warning("A decoder failed unexpectedly: %r", error)
        raise DecoderFailedError from error
