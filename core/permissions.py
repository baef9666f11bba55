"""A gallery's settings, and what they let a person do."""

from dataclasses import dataclass
from enum import StrEnum

from core.errors import AdminsOnlyError, NotYourCatError


class Editors(StrEnum):
    """Who may change a gallery. The values are stored."""

    EVERYONE = "everyone"
    REGISTRANTS = "registrants"
    """Anyone adds cats and photos. The rest is for admins and each cat's registrant."""
    ADMINS = "admins"


@dataclass(frozen=True, slots=True)
class GallerySettings:
    answers_unasked: bool = True
    editors: Editors = Editors.REGISTRANTS


@dataclass(frozen=True, slots=True)
class Actor:
    sender: str | None
    is_admin: bool

    def require_admin(self) -> None:
        if not self.is_admin:
            raise AdminsOnlyError

    def require_contributor(self, settings: GallerySettings) -> None:
        if settings.editors is Editors.ADMINS:
            self.require_admin()

    def oversees(self, settings: GallerySettings) -> bool:
        """Whether other people's cats and changes are open to this person."""
        return self.is_admin or settings.editors is Editors.EVERYONE

    def require_control(self, settings: GallerySettings, name: str, registrant: str | None) -> None:
        if not self.oversees(settings) and self.sender != registrant:
            raise NotYourCatError(name)


HOST = Actor(sender=None, is_admin=True)
"""Whoever has the command line."""
