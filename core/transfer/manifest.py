"""What an export says about its pictures. The fields are a file format."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core import limits
from core.errors import BrokenManifestError
from core.permissions import GallerySettings

MANIFEST = "manifest.json"
MARKER = b'"whichcat_export"'

Person = Annotated[str, Field(max_length=100, pattern=r"^[ -~]*$")] | None
Moment = Annotated[float, Field(gt=0)]
"""Seconds since 1970."""
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class _Section(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class SavedPhoto(_Section):
    file: str
    added_by: Person
    added_at: Moment
    is_confirmed: bool


# Without `fail_fast`, the list of a small manifest's errors could take gigabytes.
class SavedCat(_Section):
    name: str
    registered_by: Person
    is_archived: bool
    photos: list[SavedPhoto] = Field(fail_fast=True)
    sightings: dict[Digest, Moment] = Field(
        max_length=limits.EXPORTED_SIGHTINGS_OF_CAT, fail_fast=True
    )


class _Heading(_Section):
    whichcat_export: Literal[1] = 1
    settings: GallerySettings


class Manifest(_Heading):
    cats: list[SavedCat] = Field(max_length=limits.CATS_IN_GALLERY, fail_fast=True)


class _LazyManifest(_Heading):
    cats: Iterable[SavedCat]


def manifest_file(settings: GallerySettings, cats: Iterable[SavedCat]) -> str:
    """Takes one cat at a time, since the models are several times the size of their text."""
    return _LazyManifest(settings=settings, cats=cats).model_dump_json(indent=1)


def read_manifest(file: bytes) -> Manifest | None:
    """None for another program's file of the same name."""
    if MARKER not in file:
        return None
    try:
        return Manifest.model_validate_json(file)
    except ValidationError as error:
        raise BrokenManifestError from error
