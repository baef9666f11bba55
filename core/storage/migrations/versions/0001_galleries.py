"""Galleries and conversations."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SortedText = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "album_parts",
        sa.Column("album", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("gallery", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("message", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("album", "position", name=op.f("pk_album_parts")),
    )
    op.create_index(op.f("ix_album_parts_created_at"), "album_parts", ["created_at"], unique=False)
    op.create_table(
        "galleries",
        sa.Column("id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("answers_unasked", sa.Boolean(), nullable=False),
        sa.Column("editors", sa.Text(), nullable=False),
        sa.Column("former_key", sa.Text(), nullable=True),
        sa.Column("left_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_galleries")),
        sa.UniqueConstraint("key", name=op.f("uq_galleries_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_galleries_former_key"), "galleries", ["former_key"], unique=False)
    op.create_table(
        "pictures",
        sa.Column("id", Id, nullable=False),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pictures")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "questions",
        sa.Column("id", Id, nullable=False),
        sa.Column("gallery", sa.Text(), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("sender", sa.Text(), nullable=False),
        sa.Column("prompt", sa.BigInteger(), nullable=True),
        sa.Column("is_latest", sa.Boolean(), nullable=False),
        sa.Column("question", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questions")),
    )
    op.create_index(op.f("ix_questions_created_at"), "questions", ["created_at"], unique=False)
    op.create_index(op.f("ix_questions_gallery"), "questions", ["gallery"], unique=False)
    op.create_table(
        "buttons",
        sa.Column("id", Id, nullable=False),
        sa.Column("gallery_id", Id, nullable=False),
        sa.Column("action", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["gallery_id"], ["galleries.id"], name=op.f("fk_buttons_gallery_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_buttons")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_buttons_created_at"), "buttons", ["created_at"], unique=False)
    op.create_index(op.f("ix_buttons_gallery_id"), "buttons", ["gallery_id"], unique=False)
    op.create_table(
        "cats",
        sa.Column("id", Id, nullable=False),
        sa.Column("gallery_id", Id, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_key", SortedText, nullable=True),
        sa.Column("registered_by", sa.Text(), nullable=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("is_archived", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("kept_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["gallery_id"], ["galleries.id"], name=op.f("fk_cats_gallery_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cats")),
        sa.UniqueConstraint("gallery_id", "name_key", name=op.f("uq_cats_gallery_id_name_key")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_cats_created_at"), "cats", ["created_at"], unique=False)
    op.create_index(op.f("ix_cats_gallery_id"), "cats", ["gallery_id"], unique=False)
    op.create_table(
        "changes",
        sa.Column("id", Id, nullable=False),
        sa.Column("gallery_id", Id, nullable=False),
        sa.Column("sender", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("names", sa.JSON(), nullable=False),
        sa.Column("is_reversal", sa.Boolean(), nullable=False),
        sa.Column("undone_by", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["gallery_id"], ["galleries.id"], name=op.f("fk_changes_gallery_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changes")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_changes_created_at"), "changes", ["created_at"], unique=False)
    op.create_index(op.f("ix_changes_gallery_id"), "changes", ["gallery_id"], unique=False)
    op.create_table(
        "vectors",
        sa.Column("picture_id", Id, nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("numbers", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["picture_id"], ["pictures.id"], name=op.f("fk_vectors_picture_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("picture_id", "purpose", "model", name=op.f("pk_vectors")),
    )
    op.create_table(
        "change_steps",
        sa.Column("id", Id, nullable=False),
        sa.Column("change_id", Id, nullable=False),
        sa.Column("step", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["change_id"],
            ["changes.id"],
            name=op.f("fk_change_steps_change_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_change_steps")),
    )
    op.create_index(op.f("ix_change_steps_change_id"), "change_steps", ["change_id"], unique=False)
    op.create_table(
        "heads",
        sa.Column("picture_id", Id, nullable=False),
        sa.Column("gallery_id", Id, nullable=False),
        sa.Column("cat_id", Id, nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=True),
        sa.Column("is_confirmed", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("kept_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["cat_id"], ["cats.id"], name=op.f("fk_heads_cat_id")),
        sa.ForeignKeyConstraint(
            ["gallery_id"], ["galleries.id"], name=op.f("fk_heads_gallery_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["picture_id"], ["pictures.id"], name=op.f("fk_heads_picture_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("picture_id", name=op.f("pk_heads")),
        sa.UniqueConstraint("gallery_id", "digest", name=op.f("uq_heads_gallery_id_digest")),
    )
    op.create_index(op.f("ix_heads_cat_id"), "heads", ["cat_id"], unique=False)
    op.create_index(op.f("ix_heads_created_at"), "heads", ["created_at"], unique=False)
    op.create_index(op.f("ix_heads_gallery_id"), "heads", ["gallery_id"], unique=False)
    op.create_table(
        "sightings",
        sa.Column("id", Id, nullable=False),
        sa.Column("gallery_id", Id, nullable=False),
        sa.Column("cat_id", Id, nullable=True),
        sa.Column("denied_cat_id", Id, nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("kept_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["cat_id"], ["cats.id"], name=op.f("fk_sightings_cat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["gallery_id"],
            ["galleries.id"],
            name=op.f("fk_sightings_gallery_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sightings")),
        sa.UniqueConstraint("gallery_id", "digest", name=op.f("uq_sightings_gallery_id_digest")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_sightings_cat_id"), "sightings", ["cat_id"], unique=False)
    op.create_index(op.f("ix_sightings_gallery_id"), "sightings", ["gallery_id"], unique=False)
