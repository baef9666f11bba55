"""Cuts a long list into pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.chat.actions import PickCat, ShowCat, ShowList
from bot.chat.exchange import Offer
from bot.chat.wording.text import BLANK, Text, _

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: Sequence[Item]
    first_number: int
    position: Text
    """To put in a heading. Empty if the list has one page."""
    navigation: list[Offer]

    @property
    def numbered(self) -> list[tuple[int, Item]]:
        return list(enumerate(self.items, self.first_number))


def page_of(items: Sequence[Item], size: int, action: PickCat | ShowCat | ShowList) -> Page[Item]:
    """The list may have shrunk since the button was made."""
    pages = max(1, math.ceil(len(items) / size))
    page = min(action.page, pages)
    start = (page - 1) * size
    navigation: list[Offer] = [
        (label, action.model_copy(update={"page": other}))
        for label, other in ((_("Previous page"), page - 1), (_("Next page"), page + 1))
        if 1 <= other <= pages
    ]
    position = _(" (page {page} of {pages})", page=page, pages=pages) if pages > 1 else BLANK
    return Page(items[start : start + size], start + 1, position, navigation)
