"""Pets that are up for adoption near a postcode, from the RescueGroups.org API, version 5."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from itertools import chain, count, zip_longest

import aiohttp
from pydantic import BaseModel, ValidationError

from core import limits
from core.errors import DownloadError, FileTooLargeError, SetupError
from core.lookalikes.catalogues.downloads import NETWORK_ERRORS, cause_of, fetch, open_session
from core.lookalikes.catalogues.rescuegroups_replies import Attributes, Page
from core.lookalikes.catalogues.source import Listing, Warn, tidy_details, web_link
from core.progress import Track
from core.storage.catalogues import Origin
from models.heads import Species

NAME = "rescuegroups"
CREDIT = "Pets for adoption: RescueGroups.org"
PETS_A_PAGE = 250
PAGE_BYTES = 20_000_000
TOO_MANY_REQUESTS = "RescueGroups answered 429: too many requests. Try again later."
MALFORMED = "RescueGroups sent an empty or malformed reply. Try again later."


class Search(BaseModel):
    """Stored with the catalogue, so that a refresh can repeat it."""

    near: str
    miles: int
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class RescueGroups:
    api_url: str
    key: str = field(repr=False)
    search: Search

    @property
    def origin(self) -> Origin:
        return Origin(NAME, CREDIT, self.search.model_dump())

    @asynccontextmanager
    async def open(self, track: Track, warn: Warn) -> AsyncIterator[list[Listing]]:
        async with open_session() as session:
            cats = await self._all(session, Species.CAT)
            dogs = await self._all(session, Species.DOG)
            in_turn = chain.from_iterable(zip_longest(cats, dogs))
            listings = list({pet.key: pet for pet in in_turn if pet}.values())
            if not listings:
                # The service answers a filter that it can't use with no pets and no error.
                raise SetupError(
                    f"RescueGroups lists no pets with photos within {self.search.miles} miles of "
                    f"{self.search.near}. Check the postcode, or widen the search with --miles."
                )
            yield listings[: self.search.limit]

    async def _all(self, session: aiohttp.ClientSession, species: Species) -> list[Listing]:
        listings: list[Listing] = []
        seen: set[str] = set()
        for number in count(1):
            page = await self._page(session, species, number)
            ids = {animal.id for animal in page.data}
            # A list that stops short would make the missing pets look adopted.
            is_short = not ids or not page.meta.pages or (ids <= seen and number < page.meta.pages)
            if is_short and (page.meta.count or seen):
                raise SetupError(MALFORMED)
            seen |= ids
            listings += _listings(session, page, species)
            if number >= page.meta.pages or 0 < (self.search.limit or 0) <= len(listings):
                break
        return listings

    async def _page(self, session: aiohttp.ClientSession, species: Species, number: int) -> Page:
        radius = {"miles": self.search.miles, "postalcode": self.search.near}
        try:
            body = await fetch(
                session,
                "POST",
                f"{self.api_url.rstrip('/')}/public/animals/search/available/{species}s/haspic",
                PAGE_BYTES,
                params={"include": "pictures,orgs", "limit": PETS_A_PAGE, "page": number},
                headers={"Authorization": self.key, "Content-Type": "application/vnd.api+json"},
                json={"data": {"filterRadius": radius}},
            )
            return Page.model_validate_json(body)
        except (ValidationError, FileTooLargeError) as error:
            raise SetupError(MALFORMED) from error
        except NETWORK_ERRORS as error:
            raise SetupError(self._explain(error)) from error

    def _explain(self, error: Exception) -> str:
        match error:
            case aiohttp.ClientResponseError(status=HTTPStatus.UNAUTHORIZED | HTTPStatus.FORBIDDEN):
                return "RescueGroups rejected RESCUEGROUPS_KEY. Check that it is copied whole."
            case aiohttp.ClientResponseError(status=HTTPStatus.TOO_MANY_REQUESTS):
                return TOO_MANY_REQUESTS
            case aiohttp.ClientResponseError(status=HTTPStatus.BAD_REQUEST):
                return f"RescueGroups refused the search. Check the postcode {self.search.near}."
            case _:
                return f"RescueGroups can't be asked: {cause_of(error)}. Try again later."


def _listings(session: aiohttp.ClientSession, page: Page, species: Species) -> Iterator[Listing]:
    included = {(resource.type, resource.id): resource.attributes for resource in page.included}
    for animal in page.data:
        pictures, shelters = (
            [included[reference] for reference in animal.related(kind) if reference in included]
            for kind in ("pictures", "orgs")
        )
        pictures.sort(key=lambda picture: (picture.order is None, picture.order))
        if url := next(filter(None, (picture.picture_url for picture in pictures)), None):
            pet, shelter = animal.attributes, next(iter(shelters), Attributes())
            link = next(filter(web_link, (pet.url, shelter.adoption_url, shelter.url)), None)
            breed = pet.breed_string or pet.breed_primary
            details = tidy_details(pet.name, breed, shelter.name, link)
            yield Listing(animal.id, url, url, partial(_photo, session, url), details, species)


async def _photo(session: aiohttp.ClientSession, url: str) -> bytes:
    try:
        return await fetch(session, "GET", url, limits.PHOTO_BYTES)
    except NETWORK_ERRORS as error:
        if getattr(error, "status", None) == HTTPStatus.TOO_MANY_REQUESTS:
            raise SetupError(TOO_MANY_REQUESTS) from error
        raise DownloadError from error
