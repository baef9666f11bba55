"""Fills, lists and removes catalogues. A catalogue changes all at once, or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from core.errors import DownloadError, NoHeadError, PhotoError, SetupError
from core.galleries.embeddings import VectorService
from core.images.photos import to_jpeg
from core.lookalikes.catalogues.source import ADDING, Listing, Source
from core.lookalikes.catalogues.starter import Starter
from core.progress import Track, unwatched
from core.storage import catalogues
from core.storage.catalogues import Catalogue, Draft, NewPet, PhotoId
from models.heads import Species

MOST_FAILED_DOWNLOADS_IN_A_ROW = 10


@dataclass(slots=True)
class Tally:
    """With neither an added nor an unchanged pet, the catalogue was left as it was."""

    added: int = 0
    unchanged: int = 0
    removed: int = 0
    without_pet: list[str] = field(default_factory=list)
    unreadable: dict[str, PhotoError] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def pets(self) -> int:
        return self.added + self.unchanged


class Catalogues(VectorService):
    @cached_property
    def starter(self) -> Starter:
        return Starter(self.update)

    async def all(self) -> list[Catalogue]:
        async with self._database.reading() as connection:
            return await catalogues.list_catalogues(connection)

    async def has_pets(self) -> bool:
        async with self._database.reading() as connection:
            return bool(await catalogues.versions(connection))

    async def remove(self, name: str) -> None:
        async with self._database.writing() as connection:
            await catalogues.delete_catalogue(connection, name)

    async def update(self, source: Source, track: Track = unwatched) -> Tally:
        """New pets are stored unseen as they come, so a stopped run goes on where it stopped."""
        tally = Tally()
        async with self._database.writing() as connection:
            draft = await catalogues.begin_draft(connection, source.origin)
        try:
            async with source.open(track, tally.warnings.append) as listings:
                kept = await self._gather(draft, listings, tally, track)
            if kept:
                details = {photo: listing.details for photo, listing in kept.items()}
                async with self._database.writing() as connection:
                    tally.removed = await catalogues.publish(connection, draft, details)
        finally:
            async with self._database.writing() as connection:
                await catalogues.delete_if_empty(connection, draft)
        return tally

    async def _gather(
        self, draft: Draft, listings: Sequence[Listing], tally: Tally, track: Track
    ) -> dict[PhotoId, Listing]:
        kept: dict[PhotoId, Listing] = {}
        failed_in_a_row = 0
        for listing in track(listings, ADDING):
            photo = PhotoId(listing.key, listing.version)
            try:
                if photo not in draft.stored:
                    await self._store(draft, photo, listing)
            except NoHeadError:
                tally.without_pet.append(listing.where)
                continue
            except PhotoError as error:
                tally.unreadable[listing.where] = error.alone()
                failed_in_a_row += isinstance(error, DownloadError)
                if failed_in_a_row == MOST_FAILED_DOWNLOADS_IN_A_ROW:
                    raise SetupError(
                        f"{failed_in_a_row} photos in a row could not be downloaded, the last "
                        f"from {listing.where}. Check the connection, then try again."
                    ) from error
                if listing.key not in draft.shown:
                    continue
                photo = draft.shown[listing.key]
            else:
                failed_in_a_row = 0
            kept[photo] = listing
            is_unchanged = draft.shown.get(listing.key) == photo
            tally.unchanged += is_unchanged
            tally.added += not is_unchanged
        return kept

    async def _store(self, draft: Draft, photo: PhotoId, listing: Listing) -> None:
        pet = await self._worker.run(self._pet, listing, await listing.photo())
        async with self._database.writing() as connection:
            await catalogues.add_to_draft(connection, draft, photo, pet, self._embeddings.space)

    def _pet(self, listing: Listing, file: bytes) -> NewPet:
        sight = self._vision.look(file)
        pets = sight.of(Species.CAT, Species.DOG)
        if not pets:
            raise NoHeadError
        head = next((pet for pet in pets if pet.species is listing.species), pets[0])
        portrait = to_jpeg(sight.portrait(head))
        species = listing.species or head.species
        return NewPet(listing.details, species, portrait, self._embeddings.embed(portrait))
