"""Runs the migrations that a database still needs."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from core.errors import NewerDatabaseError
from core.storage.backend import Backend

MIGRATIONS = Path(__file__).parent / "migrations"


def known_revisions() -> list[str]:
    """Each migration's file name starts with its revision, so this needs no slow import."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def bring_up_to_date(connection: Connection, backend: Backend) -> None:
    if stored_revision(connection, backend) != known_revisions()[-1]:
        _migrate(connection, backend)


def stored_revision(connection: Connection, backend: Backend) -> str | None:
    revision: str | None = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in known_revisions():
        raise NewerDatabaseError(
            f"The database {backend.label} comes from a newer whichcat, or from another program. "
            "It was left untouched. Upgrade whichcat, or point DATABASE_URL elsewhere."
        )
    return revision


def _migrate(connection: Connection, backend: Backend) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with backend.migrating(connection):
        command.upgrade(config, "head")
