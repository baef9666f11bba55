"""Reads a database's URL as hosts and people write it."""

import re
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode

from core.storage.engines import Backend
from core.storage.engines.postgres import PostgresServer
from core.storage.engines.sqlite import SqliteFile

SQLITE = "sqlite:///"
# A pasted password may hold any character, so it runs to the last @.
POSTGRES = re.compile(
    r"postgres(?:ql)?(?:\+asyncpg)?://(?:(?P<user>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<place>(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d{1,5})?(?:/[^?@]*)?)(?:\?(?P<options>[^@]*))?"
)
# Meant for other drivers. asyncpg would pass them to the server, which refuses them.
IGNORED_OPTIONS = {"channel_binding", "connect_timeout", "gssencmode", "pgbouncer"}
SECRET_OPTIONS = ("password", "sslpassword")


def backend_at(url: str) -> Backend:
    """The error never quotes the URL."""
    if url.startswith(SQLITE) and (file := url.removeprefix(SQLITE)) not in {"", ":memory:"}:
        return SqliteFile(Path(file).expanduser())
    if parts := POSTGRES.fullmatch(url):
        return _postgres(**parts.groupdict(""))
    raise ValueError(f"it must be {SQLITE}PATH or postgres://USER:PASSWORD@HOST:PORT/NAME")


def _postgres(user: str, password: str, place: str, options: str) -> PostgresServer:
    wanted = {name: value for name, value in parse_qsl(options) if name not in IGNORED_OPTIONS}
    if wanted.pop("ssl", "false") != "false":
        wanted.setdefault("sslmode", "require")
    login = ":".join(quote(_decoded(part), safe="") for part in (user, password))
    secrets = {password, _decoded(password), *(wanted.get(name, "") for name in SECRET_OPTIONS)}
    return PostgresServer(
        f"postgres://{place}",
        f"postgres://{login}@{place}?{urlencode(wanted)}",
        sorted(secrets - {""}, key=len, reverse=True),
    )


def _decoded(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:
        # Its percent signs were never meant as escapes.
        return text
