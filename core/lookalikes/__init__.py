"""Finds the pets that look most like a head, among a gallery's cats and the catalogues."""

from core.lookalikes.finder import Lookalikes, set_up_lookalikes

__all__ = ["Lookalikes", "set_up_lookalikes"]
