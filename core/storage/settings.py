"""Reads a gallery's settings."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from core.permissions import Editors, GallerySettings
from core.storage.tables import galleries


async def settings_of(connection: AsyncConnection, key: str) -> GallerySettings:
    row = (await connection.execute(select(galleries).where(galleries.c.key == key))).first()
    return GallerySettings(row.answers_unasked, Editors(row.editors)) if row else GallerySettings()
