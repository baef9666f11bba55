"""HTTP for the sources: requests that are tried again, and a large download that resumes."""

import asyncio
import hashlib
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

import aiohttp
from filelock import FileLock, Timeout

from core.errors import FileTooLargeError, SetupError
from core.limits import MEGABYTE
from core.lookalikes.catalogues.source import DOWNLOADING
from core.progress import Track

TIMEOUT = aiohttp.ClientTimeout(sock_connect=30, sock_read=60)
SECONDS_BEFORE_RETRIES = (2.0, 10.0)
LONGEST_WAIT = 60
PASSING_STATUSES = {429, 500, 502, 503, 504}
NETWORK_ERRORS = (aiohttp.ClientError, TimeoutError)


@dataclass(frozen=True, slots=True)
class Archive:
    url: str
    size: int
    md5: str


def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=TIMEOUT, trust_env=True)


def cause_of(error: Exception) -> str:
    match error:
        case aiohttp.ClientResponseError():
            return f"the server answered {error.status}"
        case aiohttp.ClientConnectorError():
            return f"{error.host} can't be reached"
        case TimeoutError():
            return "the server stopped answering"
        case _:
            return "the connection broke"


async def fetch(
    session: aiohttp.ClientSession, method: str, url: str, most_bytes: int, **options: Any
) -> bytes:
    """Raises one of `NETWORK_ERRORS` once a passing fault has outlasted the retries."""

    async def attempt() -> bytes:
        body = bytearray()
        async with session.request(method, url, raise_for_status=True, **options) as response:
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > most_bytes:
                    raise FileTooLargeError(most_bytes)
        return bytes(body)

    for seconds in SECONDS_BEFORE_RETRIES:
        try:
            return await attempt()
        except aiohttp.ClientResponseError as error:
            asked = error.headers.get("Retry-After", "") if error.headers else ""
            wait = float(asked) if asked.isdecimal() else seconds
            if error.status not in PASSING_STATUSES or wait > LONGEST_WAIT:
                raise
            await asyncio.sleep(wait)
        except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError, TimeoutError):
            await asyncio.sleep(seconds)
    return await attempt()


async def download(archive: Archive, file: Path, track: Track) -> None:
    """Completes whatever part of the archive `file` holds, and checks the whole."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{file}.lock", blocking=False):
            file.touch()
            if file.stat().st_size < archive.size:
                await _complete(archive, file, track)
            if await asyncio.to_thread(_md5, file) != archive.md5:
                file.unlink()
                raise SetupError(
                    f"The download of {archive.url} does not match its checksum, so it was "
                    "deleted. Try again."
                )
    except Timeout as error:
        raise SetupError(f"{archive.url} is being downloaded already. Wait for that.") from error
    except NETWORK_ERRORS as error:
        raise SetupError(
            f"The download of {archive.url} failed: {cause_of(error)}. "
            "Try again, and it goes on where it stopped."
        ) from error
    except OSError as error:
        raise SetupError(f"{file} can't be written: {error.strerror}.") from error


async def _complete(archive: Archive, file: Path, track: Track) -> None:
    headers = {"Range": f"bytes={file.stat().st_size}-", "Accept-Encoding": "identity"}
    async with (
        open_session() as session,
        session.get(
            archive.url, headers=headers, raise_for_status=True, auto_decompress=False
        ) as response,
    ):
        # A server may ignore the range and send it all.
        is_the_rest = response.status == HTTPStatus.PARTIAL_CONTENT
        expected = archive.size - (file.stat().st_size if is_the_rest else 0)
        if response.content_length not in {None, expected}:
            raise SetupError(
                f"{archive.url} sent {response.content_length:,} bytes in place of {expected:,}, "
                "so it is not the expected archive. Try again later."
            )
        with file.open("ab" if is_the_rest else "wb") as output:
            for start in track(range(output.tell(), archive.size, MEGABYTE), DOWNLOADING):
                while missing := min(start + MEGABYTE, archive.size) - output.tell():
                    if not output.write(await response.content.read(missing)):
                        raise aiohttp.ClientPayloadError


def _md5(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
