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
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalogues")),
        sa.UniqueConstraint("source", name=op.f("uq_catalogues_source")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pets",
        sa.Column("picture_id", Id, nullable=False),
        sa.Column("catalogue_id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("file_digest", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("species", sa.Text(), nullable=False),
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
        sa.UniqueConstraint("catalogue_id", "key", name=op.f("uq_pets_catalogue_id_key")),
    )
    op.create_index(op.f("ix_pets_catalogue_id"), "pets", ["catalogue_id"], unique=False)
