"""Queries on the look-alike catalogues."""

import time
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.entities import Details, Pet
from core.errors import SetupError
from core.storage.pictures import Space, add_picture, copy_picture, delete_pictures
from core.storage.tables import among, catalogues, pets, vectors
from models.heads import Species
from models.runtime import Floats

ROWS_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class Origin:
    name: str
    credit: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Catalogue:
    origin: Origin
    pets: int
    updated_at: float | None
    """None until its first run has finished."""


@dataclass(frozen=True, slots=True)
class NewPet:
    details: Details
    species: Species
    portrait: bytes
    vector: Floats


class PhotoId(NamedTuple):
    key: str
    version: str


@dataclass(frozen=True, slots=True)
class Draft:
    """A catalogue's next state, and what the catalogue held when work on that began."""

    catalogue_id: int
    revision: int
    origin: Origin
    stored: set[PhotoId]
    shown: dict[str, PhotoId]


async def list_catalogues(connection: AsyncConnection) -> list[Catalogue]:
    shown = select(func.count()).where(pets.c.catalogue_id == catalogues.c.id, pets.c.is_shown)
    rows = await connection.execute(
        select(catalogues, shown.scalar_subquery().label("pets")).order_by(catalogues.c.id)
    )
    return [
        Catalogue(Origin(row.name, row.credit, row.options), row.pets, row.updated_at)
        for row in rows
    ]


async def versions(connection: AsyncConnection) -> list[tuple[int, int]]:
    """Of the catalogues that show pets."""
    rows = await connection.execute(
        select(catalogues).where(catalogues.c.revision > 0).order_by(catalogues.c.id)
    )
    return [(row.id, row.revision) for row in rows]


async def delete_catalogue(connection: AsyncConnection, name: str) -> None:
    named = catalogues.c.name == name
    await delete_pictures(connection, select(pets.c.picture_id).join(catalogues).where(named))
    await connection.execute(delete(catalogues).where(named))


async def begin_draft(connection: AsyncConnection, origin: Origin) -> Draft:
    query = select(catalogues).where(catalogues.c.name == origin.name)
    if await connection.scalar(query) is None:
        await connection.execute(insert(catalogues), asdict(origin))
    catalogue = (await connection.execute(query)).one()
    rows = await _rows_of(connection, catalogue.id)
    shown = {photo.key: photo for photo, row in rows.items() if row.is_shown}
    return Draft(catalogue.id, catalogue.revision, origin, set(rows), shown)


async def add_to_draft(
    connection: AsyncConnection, draft: Draft, photo: PhotoId, pet: NewPet, space: Space
) -> None:
    await _check_current(connection, draft)
    identity = {"catalogue_id": draft.catalogue_id, **photo._asdict()}
    if await connection.scalar(select(pets).filter_by(**identity)) is None:
        picture_id = await add_picture(connection, pet.portrait, space, pet.vector)
        row = {"picture_id": picture_id, "species": pet.species, **identity, **asdict(pet.details)}
        await connection.execute(insert(pets), row)


async def publish(
    connection: AsyncConnection, draft: Draft, kept: Mapping[PhotoId, Details]
) -> int:
    """Shows these pets and deletes the rest. Returns how many pets left."""
    await _check_current(connection, draft)
    rows = await _rows_of(connection, draft.catalogue_id)
    gone = [row.picture_id for photo, row in rows.items() if photo not in kept]
    await delete_pictures(connection, gone)
    changed = [
        {"picture": rows[photo].picture_id, "is_shown": True, **asdict(details)}
        for photo, details in kept.items()
        if not rows[photo].is_shown or _details(rows[photo]) != details
    ]
    if changed:
        await connection.execute(
            update(pets).where(pets.c.picture_id == bindparam("picture")), changed
        )
    await connection.execute(
        update(catalogues)
        .where(catalogues.c.id == draft.catalogue_id)
        .values(revision=draft.revision + 1, updated_at=time.time(), **asdict(draft.origin))
    )
    return len(draft.shown.keys() - {photo.key for photo in kept})


async def delete_if_empty(connection: AsyncConnection, draft: Draft) -> None:
    has_pets = select(pets).where(pets.c.catalogue_id == draft.catalogue_id).exists()
    await connection.execute(
        delete(catalogues).where(catalogues.c.id == draft.catalogue_id, ~has_pets)
    )


async def copy_if_missing(source: AsyncConnection, target: AsyncConnection, name: str) -> None:
    named = select(catalogues).where(catalogues.c.name == name)
    if await target.scalar(named) is not None:
        return
    catalogue = dict((await source.execute(named)).mappings().one())
    its_pets = select(pets).where(pets.c.catalogue_id == catalogue.pop("id"))
    catalogue_id = await target.scalar(insert(catalogues).returning(catalogues.c.id), catalogue)
    async for pet in (await source.stream(its_pets.order_by(pets.c.picture_id))).mappings():
        picture_id = await copy_picture(source, target, pet["picture_id"])
        await target.execute(
            insert(pets), {**pet, "picture_id": picture_id, "catalogue_id": catalogue_id}
        )


async def pictures_without_vector(connection: AsyncConnection, space: Space) -> list[int]:
    has_vector = select(vectors).where(space.vector_of(pets.c.picture_id)).exists()
    query = select(pets.c.picture_id).where(pets.c.is_shown, ~has_vector)
    return list(await connection.scalars(query))


async def pet_vectors(
    connection: AsyncConnection, space: Space, species: Species
) -> AsyncIterator[Sequence[Row[int, bytes]]]:
    """Picture ids with their vectors, a part at a time."""
    rows = await connection.stream(
        select(pets.c.picture_id, vectors.c.numbers)
        .join(vectors, space.vector_of(pets.c.picture_id))
        .where(pets.c.is_shown, pets.c.species == species)
        .order_by(pets.c.picture_id)
    )
    async for part in rows.partitions(ROWS_AT_ONCE):
        yield part


async def pets_pictured(connection: AsyncConnection, picture_ids: Sequence[int]) -> dict[int, Pet]:
    query = select(pets, catalogues.c.credit).join(catalogues)
    found = {}
    for row in await connection.execute(query.where(among(pets.c.picture_id, picture_ids))):
        pet_id, species = f"{row.catalogue_id}/{row.key}", Species(row.species)
        found[row.picture_id] = Pet(pet_id, species, row.picture_id, _details(row), row.credit)
    return found


async def _rows_of(
    connection: AsyncConnection, catalogue_id: int
) -> dict[PhotoId, Row[*tuple[Any, ...]]]:
    rows = await connection.execute(select(pets).where(pets.c.catalogue_id == catalogue_id))
    return {PhotoId(row.key, row.version): row for row in rows}


def _details(row: Row[*tuple[Any, ...]]) -> Details:
    return Details(row.name, row.breed, row.shelter, row.link)


async def _check_current(connection: AsyncConnection, draft: Draft) -> None:
    query = select(catalogues.c.revision).where(catalogues.c.id == draft.catalogue_id)
    if await connection.scalar(query.with_for_update()) != draft.revision:
        raise SetupError(
            f"Another command changed or removed the catalogue {draft.origin.name} meanwhile. "
            "Run this one again if it is still wanted."
        )
