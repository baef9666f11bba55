"""Makes the library's bot, and repeats its calls while Telegram is slow, busy or down."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import TypeVar

import telegram
from telegram.error import BadRequest, NetworkError, RetryAfter
from telegram.ext import AIORateLimiter, ExtBot

from bot.delivery.waiting import retrying
from bot.telegram.transport import AiohttpRequest

Result = TypeVar("Result")

log = logging.getLogger(__name__)


def make_bot(token: str, api_url: str) -> telegram.Bot:
    root = api_url.rstrip("/")
    # The limiter would hold up every chat while it waits out one chat's 429, so `insisting` does
    # the waiting. The limiter logs each 429 that it passes on as an error.
    logging.getLogger("telegram.ext.AIORateLimiter").setLevel(logging.CRITICAL)
    request = AiohttpRequest(root)
    return ExtBot(
        token,
        base_url=f"{root}/bot",
        base_file_url=f"{root}/file/bot",
        request=request,
        get_updates_request=request,
        rate_limiter=AIORateLimiter(),
    )


def is_transient(error: Exception) -> bool:
    return isinstance(error, NetworkError) and not isinstance(error, BadRequest)


async def insisting(call: Callable[[], Awaitable[Result]], tries: float = math.inf) -> Result:
    """A 429 is waited out, and counts as no try."""

    async def past_flood_limits() -> Result:
        while True:
            try:
                return await call()
            except RetryAfter as limit:
                log.warning("Telegram asks the bot to slow down: %s", limit)
                wait = limit.retry_after
                await asyncio.sleep(wait.total_seconds() if isinstance(wait, timedelta) else wait)

    return await retrying("Telegram", past_flood_limits, is_transient, tries)
