"""The words about look-alikes that the chat and the command share."""

import re
from collections.abc import Sequence

from bot.chat.wording.text import Text, _, join, layout, verbatim
from core.entities import Pet
from core.lookalikes.catalogues.starter import STARTER_COMMAND
from core.lookalikes.shelves import PETS
from models.heads import Species

HOW_TO_ADD_PETS = _(
    "whichcat catalog add FOLDER, or for a starter set: {command}", command=STARTER_COMMAND
)
SPECIES = {Species.CAT: _("cat"), Species.DOG: _("dog")}


def species_in(typed: str) -> Sequence[Species]:
    return [kind for kind in PETS if re.search(rf"\b{kind}s?\b", typed, re.IGNORECASE)] or PETS


def describe_pets(pets: Sequence[Pet], first_number: int = 1) -> list[Text]:
    """A line for each pet and for each link, then the catalogues' credits."""
    lines = []
    for number, pet in enumerate(pets, first_number):
        remarks = join(", ", [SPECIES[pet.species], *map(verbatim, pet.details.remarks)])
        lines += [
            layout("{n}. {name} ({remarks})", n=number, name=pet.details.name, remarks=remarks),
            verbatim(pet.details.link or ""),
        ]
    credits = dict.fromkeys(verbatim(pet.credit or "") for pet in pets)
    return list(filter(None, [*lines, *credits]))
