"""Makes the library's bot, and repeats its calls while Telegram is slow, busy or down."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

import httpx
import telegram
from telegram.error import BadRequest, NetworkError, RetryAfter
from telegram.ext import AIORateLimiter, ExtBot
from telegram.request import HTTPXRequest

from bot.queue.waiting import retrying
from core.errors import SetupError

TIMEOUT_SECONDS = 30

Result = TypeVar("Result")

log = logging.getLogger(__name__)


def make_bot(token: str, api_url: str) -> telegram.Bot:
    root = api_url.rstrip("/")
    # The limiter would hold up every chat while it waits out one chat's 429, so `insisting` does
    # the waiting. The limiter logs each 429 that it passes on as an error.
    logging.getLogger("telegram.ext.AIORateLimiter").setLevel(logging.CRITICAL)
    # It would log each request's URL, which holds the token.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    try:
        request = HTTPXRequest(
            connect_timeout=TIMEOUT_SECONDS,
            read_timeout=TIMEOUT_SECONDS,
            write_timeout=TIMEOUT_SECONDS,
            pool_timeout=TIMEOUT_SECONDS,
            media_write_timeout=2 * TIMEOUT_SECONDS,
            httpx_kwargs={"event_hooks": {"response": [_untie]}},
        )
    except (ValueError, httpx.InvalidURL):
        raise SetupError(
            "HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must start with http://, https:// or socks5://."
        ) from None
    return ExtBot(
        token,
        base_url=f"{root}/bot",
        base_file_url=f"{root}/file/bot",
        request=request,
        get_updates_request=request,
        rate_limiter=AIORateLimiter(),
    )


async def _untie(response: httpx.Response) -> None:
    """It and its stream refer to each other, so a file would wait for the garbage collector."""
    await response.aread()
    response.stream = httpx.ByteStream(b"")


def is_transient(error: Exception) -> bool:
    return isinstance(error, NetworkError) and not isinstance(error, BadRequest)


def seconds_asked(limit: RetryAfter) -> float:
    wait = limit.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


async def insisting(call: Callable[[], Awaitable[Result]], tries: float = math.inf) -> Result:
    """A 429 is waited out, and counts as no try."""

    async def past_flood_limits() -> Result:
        while True:
            try:
                return await call()
            except RetryAfter as limit:
                log.warning("Telegram asks the bot to slow down: %s", limit)
                await asyncio.sleep(seconds_asked(limit))

    return await retrying("Telegram", past_flood_limits, is_transient, tries)
