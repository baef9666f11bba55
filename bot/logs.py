"""Logging that keeps tokens out, tracebacks included."""

import logging
import re
import time
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from core.progress import Item

SECONDS_BETWEEN_PROGRESS = 5
# A failed request names its address, which for a Discord interaction holds a token.
INTERACTION_TOKEN = re.compile(r"(/(?:webhooks|interactions)/\d+/)[\w-]+")


class RedactingFormatter(logging.Formatter):
    def __init__(self, secrets: Sequence[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        # Telegram's download links spell the token's colon as %3A.
        spellings = {spelling for secret in secrets for spelling in (secret, quote(secret))}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        return self.redact(super().format(record))

    def redact(self, line: str) -> str:
        for spelling in self._spellings:
            line = line.replace(spelling, "[token]")
        return INTERACTION_TOKEN.sub(r"\1[token]", line)


def log_progress(items: Sequence[Item], label: str, /) -> Iterable[Item]:
    """A server's progress bar. A quick job leaves no line."""
    logged_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - logged_at > SECONDS_BETWEEN_PROGRESS:
            logging.getLogger(__name__).info("%s: %d%%", label, 100 * done / len(items))
            logged_at = time.monotonic()
        yield item


def start_logging(secrets: Sequence[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("bot").setLevel(logging.INFO)
