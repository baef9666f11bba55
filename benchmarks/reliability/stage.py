"""The fake platforms, and the servers that talk to them."""

import asyncio
import os
import re
import sys
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import aiohttp

from bot.settings import Settings
from tests.command import Process
from tests.fakes import discord, telegram
from tests.fakes.server import serving

ROOT = Path(__file__).parents[2]
# An answer may have to wait for many restarts, or behind 200 chats.
SECONDS_TO_ANSWER = 300
WEBHOOK = {
    "TELEGRAM_WEBHOOK_URL": "https://cats.example.org/telegram",
    "TELEGRAM_WEBHOOK_SECRET": "fake-webhook-secret",
}


@dataclass(frozen=True, slots=True)
class Answer:
    chat: int
    text: str
    buttons: dict[str, str] = field(default_factory=dict)


class Server(Process):
    async def url(self, path: str) -> str:
        await self.says(": ready")
        return f"{re.findall(r'(http://[0-9.:]+)/health', self.output)[0]}/{path}"

    async def answered(self) -> float:
        async with aiohttp.request("GET", await self.url("metrics")) as response:
            return sum(
                map(float, re.findall(r'_total{.*"answered".*} (.*)', await response.text()))
            )

    async def kill(self) -> None:
        assert self.process.returncode is None, f"the server ended by itself:\n{self.output}"
        self.process.kill()
        await self.process.wait()

    def megabytes(self, which: str) -> float:
        """VmRSS is what is resident now, and VmHWM its peak. Only Linux has them."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return round(int(re.findall(rf"{which}:\s+(\d+)", status)[0]) * 1024 / 10**6, 1)


class Stage:
    def __init__(self, database_url: str, folder: Path) -> None:
        self.database_url = database_url
        self.telegram = telegram.FakeTelegram()
        self.discord = discord.FakeDiscord()
        self.servers: list[Server] = []
        self.answers: dict[int, list[Answer]] = defaultdict(list)
        """By the id of the message that they reply to, in the order that they came."""
        self._answered: dict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._folder = folder

    async def start(self, *platforms: str, **settings: str) -> Server:
        environment = {
            **os.environ,
            **{name.upper(): "" for name in Settings.model_fields},
            "PYTHONPATH": os.pathsep.join(map(str, [ROOT, ROOT / "tests/subprocess_site"])),
            "DATABASE_URL": self.database_url,
            "TELEGRAM_TOKEN": telegram.TOKEN * ("telegram" in platforms),
            "TELEGRAM_API_URL": self.telegram.root,
            "DISCORD_TOKEN": discord.TOKEN * ("discord" in platforms),
            "TEST_DISCORD_ROOT": self.discord.root * ("discord" in platforms),
            **settings,
        }
        environment.setdefault("TEST_VIOLATIONS", str(self._folder / "violations"))
        log = self._folder / f"server-{len(self.servers)}.log"
        with log.open("w") as file:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "bot.cli", "serve", "--port", "0"),
                env=environment,
                cwd=self._folder,
                stdout=file,
                stderr=file,
            )
        self.servers.append(Server(process, log))
        return self.servers[-1]

    async def answer_to(self, message: int) -> Answer:
        await asyncio.wait_for(self._answered[message].wait(), SECONDS_TO_ANSWER)
        return self.answers[message][0]

    async def collect_answers(self) -> None:
        """Without their pictures, which would fill the memory."""
        while True:
            for sent in self.telegram.sent:
                rows = sent.get("reply_markup", {}).get("inline_keyboard", [])
                buttons = {key["text"]: key["callback_data"] for row in rows for key in row}
                answer = Answer(sent["chat_id"], sent.get("text") or sent["caption"], buttons)
                self._note(sent["reply_parameters"]["message_id"], answer)
            for sent in [sent for sent in self.discord.sent if "message_reference" in sent]:
                self.discord.sent.remove(sent)
                person = int(sent["path"].split("/")[-2]) // 10
                quoted = int(sent["message_reference"]["message_id"])
                self._note(quoted, Answer(person, sent["content"]))
            self.telegram.sent.clear()
            self.telegram.calls.clear()
            await asyncio.sleep(0.005)

    def _note(self, message: int, answer: Answer) -> None:
        self.answers[message].append(answer)
        self._answered[message].set()


@asynccontextmanager
async def open_stage(database_url: str, folder: Path) -> AsyncIterator[Stage]:
    stage = Stage(database_url, folder)
    async with (
        serving(stage.telegram.application) as stage.telegram.root,
        serving(stage.discord.application) as stage.discord.root,
    ):
        collecting = asyncio.create_task(stage.collect_answers())
        try:
            yield stage
        finally:
            collecting.cancel()
            for server in stage.servers:
                if server.process.returncode is None:
                    await server.kill()
    assert not stage.telegram.faults + stage.discord.faults
    for server in stage.servers:
        assert "Traceback" not in server.output, server.output
