"""Whether the bot can answer anyone right now."""

import asyncio
import logging
from collections.abc import Mapping

from sqlalchemy import select

from core.storage.database import Database
from core.storage.tables import galleries

DATABASE_SECONDS = 3

log = logging.getLogger(__name__)


async def health_of(database: Database, platforms: Mapping[str, bool]) -> dict[str, object]:
    has_database = await _answers(database)
    if not has_database or not any(platforms.values()):
        status = "down"
    else:
        # A restart would not bring the lost platform back, and would interrupt the other.
        status = "ok" if all(platforms.values()) else "degraded"
    return {"status": status, "database": has_database, "platforms": dict(platforms)}


async def _answers(database: Database) -> bool:
    try:
        async with asyncio.timeout(DATABASE_SECONDS), database.reading() as connection:
            await connection.execute(select(galleries.c.revision).limit(1))
    except Exception as error:
        log.warning("The database failed a health check: %s", type(error).__name__)
        return False
    return True
