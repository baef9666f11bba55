"""Shares Discord's shards among the processes. Whoever holds a shard's lock connects it."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import discord

from bot.discord.client import DiscordBot
from bot.discord.incoming import PLATFORM
from bot.queue.inbox import Inbox
from bot.queue.waiting import pauses, until_stopped
from core.errors import SetupError, StorageError

SECONDS_BETWEEN_BIDS = 1
# Leaves the next shard to a process that has none, and Discord wants five between logins.
SECONDS_BETWEEN_SHARDS = 10
# Discord resets a token that logs in 1,000 times a day.
LONGEST_RETRY_SECONDS = 120
REJECTED_TOKEN = (
    "Discord rejected DISCORD_TOKEN. Reset the token on the Bot page of the developer portal, "
    "and copy it again."
)
NO_INTENT = (
    "DISCORD_READ_PHOTOS needs the Message Content intent. Switch that on, on the Bot page of the "
    "developer portal, or unset DISCORD_READ_PHOTOS."
)
HOPELESS_CLOSE_CODES = {
    4004: REJECTED_TOKEN,
    4010: "Discord rejected DISCORD_SHARDS. Set it to the number that Discord has given this bot.",
    4011: "This bot is in too many servers. Set DISCORD_SHARDS to one for each 2,000 of them.",
}

log = logging.getLogger(__name__)


async def run_discord(
    token: str, read_photos: bool, inbox: Inbox, stop: asyncio.Event, shards: int
) -> None:
    try:
        async with asyncio.TaskGroup() as connections:
            await _Shards(token, read_photos, shards, inbox, connections).keep(stop)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


class _Shards:
    def __init__(
        self, token: str, read_photos: bool, count: int, inbox: Inbox, tasks: asyncio.TaskGroup
    ) -> None:
        self._token = token
        self._read_photos = read_photos
        self._count = count
        self._inbox = inbox
        self._tasks = tasks
        self._stops: dict[int, asyncio.Event] = {}
        self._is_connected: dict[int, bool] = {}
        self._next_bid = 0.0
        self._has_stood_by = False

    async def keep(self, stop: asyncio.Event) -> None:
        try:
            while not stop.is_set():
                # While the database is down the shards stay, so that people hear what is wrong.
                with suppress(StorageError):
                    await self._drop_those_lost()
                    await self._bid()
                await until_stopped(stop, asyncio.sleep(SECONDS_BETWEEN_BIDS))
        finally:
            for shard, its_stop in self._stops.items():
                its_stop.set()
                await self._inbox.peers.unlock(self._lock_of(shard))

    async def _drop_those_lost(self) -> None:
        for shard in list(self._stops):
            if not await self._inbox.peers.try_lock(self._lock_of(shard)):
                log.warning("Discord: another process has taken shard %d", shard)
                self._stops.pop(shard).set()

    async def _bid(self) -> None:
        if self._stops and time.monotonic() < self._next_bid:
            return
        self._next_bid = time.monotonic() + SECONDS_BETWEEN_SHARDS
        for shard in range(self._count):
            if shard not in self._stops and await self._inbox.peers.try_lock(self._lock_of(shard)):
                self._start(shard)
                return
        if not self._stops and not self._has_stood_by:
            log.info("Discord: other processes have every shard, and this one stands by")
            self._has_stood_by = True
            self._report()

    def _start(self, shard: int) -> None:
        self._stops[shard] = asyncio.Event()
        on_state = partial(self._set_connected, shard)
        client = partial(DiscordBot, self._inbox, self._read_photos, shard, self._count, on_state)
        self._tasks.create_task(_connect(client, self._token, self._stops[shard]))
        on_state(False)

    def _set_connected(self, shard: int, is_connected: bool) -> None:
        self._is_connected[shard] = is_connected
        self._report()

    def _report(self) -> None:
        is_up = all(self._is_connected[shard] for shard in self._stops)
        self._inbox.metrics.set_platform(PLATFORM, is_up)

    def _lock_of(self, shard: int) -> str:
        # A token begins with its bot's public id.
        return f"{PLATFORM} {self._token.partition('.')[0]} shard {shard}"


async def _connect(make_client: Callable[[], DiscordBot], token: str, stop: asyncio.Event) -> None:
    """Keeps one shard's connection up, and explains why it can't."""
    retries = pauses(LONGEST_RETRY_SECONDS)
    while not stop.is_set():
        try:
            async with make_client() as client:
                await until_stopped(stop, client.login(token))
                if not stop.is_set():
                    async with client.answering():
                        await until_stopped(stop, client.connect())
        except discord.LoginFailure:
            raise SetupError(REJECTED_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise SetupError(NO_INTENT) from None
        # discord.py reconnects by itself only after a first connection. When that one fails, it
        # raises an AttributeError.
        except Exception as error:
            if isinstance(error, discord.ConnectionClosed) and error.code in HOPELESS_CLOSE_CODES:
                raise SetupError(HOPELESS_CLOSE_CODES[error.code]) from None
            log.warning("Discord can't be reached (%s). Trying again.", error.__context__ or error)
        await until_stopped(stop, asyncio.sleep(next(retries)))
