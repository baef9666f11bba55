"""Runs `whichcat serve` as its own process, with the tests' fake platforms or with its page."""

import asyncio
import itertools
import os
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil
from aiohttp import web
from aiohttp.typedefs import Handler

import tests
from benchmarks.speed.timing import Contender, timed
from tests.command import PATIENCE, Process, eventually
from tests.fakes import discord, telegram
from tests.fakes.server import serving

# So that what a server does after its reply is not counted for the next photo.
SETTLING_SECONDS = 0.02
COMMAND, ON_SMALL_HOST = "bot.cli", "benchmarks.speed.small_host"
PLATFORMS = "TELEGRAM_", "DISCORD_", "RESCUEGROUPS_", "DYNO"


class FakeDoor:
    """Times an answer up to the moment when the request that carries it reaches the fake."""

    def __init__(
        self,
        fake: telegram.FakeTelegram | discord.FakeDiscord,
        send: Callable[[int, bytes], Awaitable[object]],
    ) -> None:
        self.send = send
        self._fake = fake
        self._replies: asyncio.Queue[tuple[float, str]] = asyncio.Queue()
        fake.application.middlewares.insert(0, self._watch)

    async def reply(self) -> tuple[float, str]:
        """When it came, and its text."""
        return await asyncio.wait_for(self._replies.get(), PATIENCE)

    @web.middleware
    async def _watch(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        arrival = time.perf_counter()
        response = await handler(request)
        while self._fake.sent:
            fields = self._fake.sent.pop(0)
            text = fields.get("caption") or fields.get("text") or fields["content"]
            self._replies.put_nowait((arrival, text))
        return response


@dataclass(frozen=True, slots=True)
class Server:
    process: Process

    def cpu_seconds(self) -> float:
        return sum(psutil.Process(self.process.process.pid).cpu_times()[:2])

    @property
    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 10**6

    def through(self, door: FakeDoor, chats: range) -> Contender:
        turns = itertools.cycle(chats)

        async def answer(photo: bytes) -> float:
            await door.send(next(turns), photo)
            arrival, text = await door.reply()
            require_answer(text)
            await asyncio.sleep(SETTLING_SECONDS)
            return arrival

        return timed(answer, self.cpu_seconds, gives_its_end=True)

    def through_page(self, session: aiohttp.ClientSession) -> Contender:
        url = re.search(r"http://\S+", self.process.output)[0]

        async def answer(photo: bytes) -> float:
            form = aiohttp.FormData(default_to_multipart=True)
            form.add_field("photo", photo, filename="photo")
            async with session.post(f"{url}messages", data=form) as response:
                start = await response.content.readany()
                arrival = time.perf_counter()
                await response.read()
            require_answer(start.decode())
            await asyncio.sleep(SETTLING_SECONDS)
            return arrival

        return timed(answer, self.cpu_seconds, gives_its_end=True)


def require_answer(text: str) -> None:
    """A refusal is quick, and must not pass for an answer."""
    if not re.search(r"That is (?!over)|Probably|Could be|know this cat|find a face|no cat", text):
        raise RuntimeError(f"The bot did not look at a photo: {text[:200]}")


@asynccontextmanager
async def running(
    database: Path, ready: list[str], module: str = COMMAND, **settings: str
) -> AsyncIterator[Server]:
    log = database.with_name(f"{time.time_ns()}.log")
    # The host's own tokens must not reach a server that is being timed.
    own = {name: value for name, value in os.environ.items() if not name.startswith(PLATFORMS)}
    site = Path(tests.__file__).parent
    with log.open("w") as file:
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", module, "serve", "--port", "0"),
            cwd=database.parent,
            env=own
            | settings
            | {
                "DATABASE_URL": f"sqlite:///{database}",
                "WHICHCAT_HOST": "127.0.0.1",
                "PYTHONPATH": os.pathsep.join([str(site / "subprocess_site"), str(site.parent)]),
                "TEST_VIOLATIONS": str(log),
            },
            stdout=file,
            stderr=file,
        )
    process = Process(child, log)
    try:
        await eventually(
            lambda: all(words in process.output for words in ready) or child.returncode is not None
        )
        if child.returncode is not None:
            raise RuntimeError(process.output)
        yield Server(process)
    finally:
        if child.returncode is None:
            child.terminate()
        await child.wait()


@asynccontextmanager
async def running_bots(
    database: Path, module: str = COMMAND, **settings: str
) -> AsyncIterator[tuple[Server, dict[str, FakeDoor]]]:
    of_telegram, of_discord = telegram.FakeTelegram(), discord.FakeDiscord()

    async def to_telegram(chat: int, photo: bytes) -> None:
        of_telegram.push_album(chat, "", [photo])

    async def to_discord(chat: int, photo: bytes) -> None:
        await of_discord.direct_message("", [photo], person=chat)

    doors = {
        "Telegram": FakeDoor(of_telegram, to_telegram),
        "Discord": FakeDoor(of_discord, to_discord),
    }
    async with AsyncExitStack() as stack:
        for fake in (of_telegram, of_discord):
            fake.root = await stack.enter_async_context(serving(fake.application))
        server = running(
            database,
            ["Telegram: ready", "Discord: ready"],
            module,
            TELEGRAM_TOKEN=telegram.TOKEN,
            TELEGRAM_API_URL=of_telegram.root,
            DISCORD_TOKEN=discord.TOKEN,
            TEST_DISCORD_ROOT=of_discord.root,
            **settings,
        )
        yield await stack.enter_async_context(server), doors
