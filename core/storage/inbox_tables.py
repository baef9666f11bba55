"""The tables of messages on their way to an answer. Each change here needs a migration."""

from sqlalchemy import JSON, Boolean, Column, Integer, Table, Text

from core.storage.columns import Id, created_at_column, id_column, metadata

# A message from its arrival until it is answered.
inbox = Table(
    "inbox",
    metadata,
    id_column(),
    # The bot account that it came to. Without one, only the process that got it can answer it.
    Column("account", Text),
    Column("place", Text, nullable=False, index=True),
    Column("gallery", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("album", Text),
    Column("message", JSON, nullable=False),
    # The process that is responsible for it.
    Column("process", Text),
    Column("is_understood", Boolean, nullable=False, default=False),
    Column("is_running", Boolean, nullable=False, default=False),
    Column("crashes", Integer, nullable=False, default=0),
    # These two are committed together with what they report.
    Column("change_id", Id),
    Column("has_erased", Boolean, nullable=False, default=False),
    created_at_column(),
    sqlite_autoincrement=True,
)

# A checksum of each update that was taken in, which says nothing about its chat or sender.
arrivals = Table(
    "arrivals",
    metadata,
    Column("digest", Text, primary_key=True),
    created_at_column(),
)

# What an album asked for, for parts that come after its answer.
album_commands = Table(
    "album_commands",
    metadata,
    Column("album", Text, primary_key=True),
    Column("gallery", Text, nullable=False),
    Column("sender", Text, nullable=False),
    Column("command", Text, nullable=False),
    Column("argument", JSON, nullable=False),
    created_at_column(),
)

# The servers that a bot account was in when it last heard.
memberships = Table(
    "memberships",
    metadata,
    Column("account", Text, primary_key=True),
    Column("gallery", Text, primary_key=True),
)
