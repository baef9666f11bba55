"""What a host needs before `App` opens its database: to say which one, and to check it."""

from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError

from core.errors import SetupError
from core.storage.database import Database, known_revisions, stored_revision
from core.storage.engines import Backend
from core.storage.engines.sqlite import SqliteFile
from core.storage.engines.urls import backend_at
from core.storage.tables import cats

__all__ = ["Backend", "SqliteFile", "backend_at", "inspect_database"]


async def inspect_database(backend: Backend) -> tuple[int, bool] | None:
    """Its number of cats, and whether its format is today's. None if it has no tables yet."""
    # Opening it in the usual way would migrate it.
    engine = backend.create_engine()
    try:
        async with Database(backend, engine).reading() as connection:
            revision = await connection.run_sync(stored_revision, backend)
            if isinstance(backend, SqliteFile):
                verdict = await connection.exec_driver_sql("PRAGMA quick_check(1)")
                if verdict.scalar() != "ok":
                    raise SetupError(
                        f"The database {backend.label} is damaged. Restore it from a backup."
                    )
            if revision is None:
                return None
            stored = await connection.scalar(select(func.count()).select_from(cats))
            return stored or 0, revision == known_revisions()[-1]
    except DBAPIError as error:
        raise SetupError(f"The database {backend.label} can't be read: {error.orig}") from error
    finally:
        await engine.dispose()
