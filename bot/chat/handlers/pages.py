"""Cuts a long list into pages."""

import math
from collections.abc import Sequence
from typing import Generic, TypeVar

from bot.chat.actions import PickCat, ShowCat, ShowList
from bot.chat.exchange import Offer
from bot.chat.wording.text import BLANK, _

Item = TypeVar("Item")


class Page(Generic[Item]):
    """The part of a long list that a button asks for. The list may have shrunk since."""

    def __init__(
        self, items: Sequence[Item], size: int, action: PickCat | ShowCat | ShowList
    ) -> None:
        pages = max(1, math.ceil(len(items) / size))
        page = min(action.page, pages)
        start = (page - 1) * size
        self.items = items[start : start + size]
        self.first_number = start + 1
        self.numbered = list(enumerate(self.items, self.first_number))
        position = _(" (page {page} of {pages})", page=page, pages=pages)
        self.position = position if pages > 1 else BLANK
        self.navigation: list[Offer] = [
            (label, action.model_copy(update={"page": other}))
            for label, other in ((_("Previous page"), page - 1), (_("Next page"), page + 1))
            if 1 <= other <= pages
        ]
