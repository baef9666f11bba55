"""All messages wait in one queue, whose columns have plain names."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    # Parts of an album that 0.1 was cut off in. They don't say which bot could answer them.
    op.execute("DELETE FROM inbox WHERE door = 'telegram'")
    op.drop_column("inbox", "is_live")
    op.alter_column("inbox", "holder", new_column_name="process")
    for table in ("inbox", "memberships"):
        op.alter_column(table, "door", new_column_name="account")
