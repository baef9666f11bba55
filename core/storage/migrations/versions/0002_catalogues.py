"""Look-alike catalogues."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "catalogues",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("credit", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("updated_at", sa.Double()),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalogues")),
        sa.UniqueConstraint("name", name=op.f("uq_catalogues_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pets",
        sa.Column("picture_id", Id, nullable=False),
        sa.Column("catalogue_id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("is_shown", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("species", sa.Text(), nullable=False),
        sa.Column("breed", sa.Text()),
        sa.Column("shelter", sa.Text()),
        sa.Column("link", sa.Text()),
        sa.ForeignKeyConstraint(
            ["catalogue_id"],
            ["catalogues.id"],
            name=op.f("fk_pets_catalogue_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["picture_id"], ["pictures.id"], name=op.f("fk_pets_picture_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("picture_id", name=op.f("pk_pets")),
        sa.UniqueConstraint(
            "catalogue_id", "key", "version", name=op.f("uq_pets_catalogue_id_key_version")
        ),
    )
    op.create_index(op.f("ix_pets_catalogue_id"), "pets", ["catalogue_id"], unique=False)
