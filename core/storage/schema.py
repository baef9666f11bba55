"""Runs the migrations that a database still needs."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from core.errors import SetupError

MIGRATIONS = Path(__file__).parent / "migrations"


def known_revisions() -> list[str]:
    """Each migration's file name starts with its revision, so this needs no slow import."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def bring_up_to_date(connection: Connection, file: Path) -> None:
    revision = None
    if inspect(connection).has_table("alembic_version"):
        revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = known_revisions()
    if revision == known[-1]:
        return
    if revision and revision not in known:
        raise SetupError(
            f"The database {file} comes from a newer whichcat, or from another program. "
            "It was left untouched. Upgrade whichcat, or point DATABASE_URL elsewhere."
        )
    _migrate(connection, file)


def _migrate(connection: Connection, file: Path) -> None:
    from alembic import command
    from alembic.config import Config
    from filelock import FileLock

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with FileLock(f"{file}.lock"):
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        # A migration may rebuild a table, and dropping the old one must not cascade.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        command.upgrade(config, "head")
        connection.commit()
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")
