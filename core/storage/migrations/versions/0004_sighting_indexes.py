"""A photo's look-ups no longer read all of a gallery's sightings."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for columns in (["gallery_id", "cat_id", "seen_at"], ["gallery_id", "denied_cat_id"]):
        op.create_index(op.f(f"ix_sightings_{'_'.join(columns)}"), "sightings", columns)
