"""Messages wait in the database, where only the parts of albums did."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "inbox",
        sa.Column("id", Id, nullable=False),
        sa.Column("door", sa.Text()),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("gallery", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("album", sa.Text()),
        sa.Column("message", sa.JSON(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("is_live", sa.Boolean(), nullable=False),
        sa.Column("is_understood", sa.Boolean(), nullable=False),
        sa.Column("is_running", sa.Boolean(), nullable=False),
        sa.Column("crashes", sa.Integer(), nullable=False),
        sa.Column("change_id", Id),
        sa.Column("has_erased", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_inbox")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_inbox_place"), "inbox", ["place"])
    op.create_table(
        "arrivals",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_arrivals")),
    )
    op.create_table(
        "album_commands",
        sa.Column("album", sa.Text(), nullable=False),
        sa.Column("gallery", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("command", sa.Text(), nullable=False),
        sa.Column("argument", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("album", name=op.f("pk_album_commands")),
    )
    for table in ("inbox", "arrivals", "album_commands"):
        op.create_index(op.f(f"ix_{table}_created_at"), table, ["created_at"])
    op.create_table(
        "memberships",
        sa.Column("door", sa.Text(), nullable=False),
        sa.Column("gallery", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("door", "gallery", name=op.f("pk_memberships")),
    )
    _move_album_parts()


def _move_album_parts() -> None:
    kept = "gallery", "sender", "album", "message", "created_at"
    flags = "is_live", "is_understood", "is_running", "has_erased"
    values: list[sa.ColumnElement[Any]] = [
        *map(sa.column, kept),
        *(sa.false() for _ in flags),
        sa.literal("telegram"),
        sa.column("message", sa.JSON())["place"].as_string(),
        sa.literal(0),
    ]
    parts = sa.select(*values).select_from(sa.table("album_parts"))
    names = *kept, *flags, "door", "place", "crashes"
    inbox = sa.table("inbox", *map(sa.column, names))
    op.execute(sa.insert(inbox).from_select(names, parts.order_by(sa.column("position"))))
    op.drop_table("album_parts")
