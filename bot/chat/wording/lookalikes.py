"""The words about look-alikes that the chat and the command share."""

import re
from collections.abc import Sequence

from core.catalogues.starter import STARTER_COMMAND
from core.entities import Pet
from core.lookalikes.shelves import PETS
from models.heads import Species

HOW_TO_ADD_PETS = f"whichcat catalog add FOLDER, or for a starter set: {STARTER_COMMAND}"


def species_in(typed: str) -> Sequence[Species]:
    return [kind for kind in PETS if re.search(rf"\b{kind}s?\b", typed, re.IGNORECASE)] or PETS


def describe(pets: Sequence[Pet], first_number: int = 1) -> list[str]:
    """A line for each pet and for each link, then the catalogues' credits."""
    lines = []
    for number, pet in enumerate(pets, first_number):
        remarks = ", ".join([pet.species, *pet.details.remarks])
        lines += [f"{number}. {pet.details.name} ({remarks})", pet.details.link]
    return list(filter(None, [*lines, *dict.fromkeys(pet.credit for pet in pets)]))
