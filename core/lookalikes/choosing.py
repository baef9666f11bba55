"""Which of the closest pets an answer shows."""

from collections import Counter
from collections.abc import Hashable, Sequence

from core.entities import Pet
from core.lookalikes.finder import Lookalike

MOST_PHOTOS_OF_A_PET = 10


def choose(rankings: Sequence[Sequence[Lookalike]]) -> list[list[Pet]]:
    """Each face's pets, once each, beginning with one that no other face begins with.

    The closest pair is settled first. Faces share a pet only when there are too few.
    """
    animals = _animals({found.pet for ranking in rankings for found in ranking})
    pairs = [(found, face) for face, ranking in enumerate(rankings) for found in ranking]
    firsts: dict[int, Hashable] = {}
    options: list[dict[Hashable, Pet]] = [{} for _ in rankings]
    for found, face in sorted(pairs, key=lambda pair: pair[0].distance):
        animal = animals[found.pet]
        options[face].setdefault(animal, found.pet)
        if animal not in firsts.values():
            firsts.setdefault(face, animal)
    return [
        [pets.pop(firsts[face]), *pets.values()] if face in firsts else [*pets.values()]
        for face, pets in enumerate(options)
    ]


def _animals(pets: set[Pet]) -> dict[Pet, Hashable]:
    """A folder often has a few photos of one pet. Many photos under one name are only unnamed."""
    listed_as = {pet: (pet.id.partition("/")[0], pet.species, pet.details) for pet in pets}
    photos = Counter(listed_as.values())
    return {
        pet: listing if photos[listing] <= MOST_PHOTOS_OF_A_PET else pet.id
        for pet, listing in listed_as.items()
    }
