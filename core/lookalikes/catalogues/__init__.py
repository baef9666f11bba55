"""The catalogues of pets that look-alikes come from, and the sources that fill them."""

from core.lookalikes.catalogues.manager import Catalogues

__all__ = ["Catalogues"]
