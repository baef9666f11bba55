"""Queries on the look-alike catalogues."""

from dataclasses import dataclass

from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.catalogue_tables import catalogues, pets
from core.storage.pictures import Space, add_picture, as_vector, delete_pictures
from core.storage.tables import vectors
from models.heads import Species
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class Pet:
    id: str
    name: str
    species: Species
    picture_id: int


@dataclass(frozen=True, slots=True)
class NewPet:
    key: str
    file_digest: str
    name: str
    species: Species
    portrait: bytes
    vector: Floats


async def ensure_catalogue(connection: AsyncConnection, source: str) -> int:
    query = select(catalogues.c.id).where(catalogues.c.source == source)
    if await connection.scalar(query) is None:
        await connection.execute(insert(catalogues), {"source": source})
    return int((await connection.execute(query)).scalar_one())


async def versions(connection: AsyncConnection) -> list[tuple[int, int]]:
    rows = await connection.execute(select(catalogues).order_by(catalogues.c.id))
    return [(row.id, row.revision) for row in rows]


async def file_digests(connection: AsyncConnection, catalogue_id: int) -> dict[str, str]:
    rows = await connection.execute(select(pets).where(pets.c.catalogue_id == catalogue_id))
    return {row.key: row.file_digest for row in rows}


async def put_pet(
    connection: AsyncConnection, catalogue_id: int, pet: NewPet, space: Space
) -> None:
    await remove_pet(connection, catalogue_id, pet.key)
    row = {
        "picture_id": await add_picture(connection, pet.portrait, space, pet.vector),
        "catalogue_id": catalogue_id,
        "key": pet.key,
        "file_digest": pet.file_digest,
        "name": pet.name,
        "species": pet.species,
    }
    await connection.execute(insert(pets), row)


async def remove_pet(connection: AsyncConnection, catalogue_id: int, key: str) -> None:
    this_pet = pets.c.catalogue_id == catalogue_id, pets.c.key == key
    await delete_pictures(connection, select(pets.c.picture_id).where(*this_pet))
    await connection.execute(
        update(catalogues)
        .where(catalogues.c.id == catalogue_id)
        .values(revision=catalogues.c.revision + 1)
    )


async def pet_vectors(connection: AsyncConnection, space: Space) -> list[tuple[Pet, Floats | None]]:
    rows = await connection.execute(
        select(pets, vectors.c.numbers)
        .select_from(pets.outerjoin(vectors, space.vector_of(pets.c.picture_id)))
        .order_by(pets.c.picture_id)
    )
    return [
        (
            Pet(f"{row.catalogue_id}/{row.key}", row.name, Species(row.species), row.picture_id),
            as_vector(row.numbers) if row.numbers else None,
        )
        for row in rows
    ]
