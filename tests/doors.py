"""The three chat front doors behind one interface, each driven through its real library."""

import asyncio
import base64
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial, partialmethod

import aiohttp
import pytest
import simcord
import yarl
from discord import Client, Permissions
from discord.gateway import DiscordWebSocket
from discord.http import Route
from telegram.ext import AIORateLimiter

from bot.chat.commands import COMMANDS, parse_command
from bot.discord.client import DiscordBot
from bot.discord.shards import run_discord
from bot.telegram import adapter, calls
from bot.web.adapter import page_application
from tests.command import PATIENCE, eventually
from tests.database import all_answered
from tests.fakes import discord_spec
from tests.fakes.discord import TOKEN as DISCORD_TOKEN
from tests.fakes.discord import FakeDiscord
from tests.fakes.server import serving
from tests.fakes.telegram import BOT, TOKEN, FakeTelegram
from tests.photos import cat_photos

MARKER_CHAT = 999
GROUP = -1001234567890123


@dataclass
class Seen:
    """A message of the bot's, as its reader sees it."""

    text: str
    picture: bytes | None = None
    buttons: dict = field(default_factory=dict)
    raw: object = None
    file: bytes | None = None


class Door:
    """Its person is an admin, unless `in_group` made it for someone else."""

    async def one(self, text="", photos=(), chat=1):
        (reply,) = await self.say(text, photos, chat)
        return reply

    async def register(self, *names, photos=1):
        for name in names:
            reply = await self.one(f"/register {name}", cat_photos(name)[:photos])
            assert f"Registered {name} with {photos} photo" in reply.text

    async def cats(self):
        """The number of photos of each cat that /cats lists."""
        found = re.findall(r"^\d+\. (.*): (\d+) photo", (await self.one("/cats")).text, re.M)
        return {name: int(photos) for name, photos in found}

    async def answer(self, _prompt, text="", photos=()):
        return await self.one(text, photos)

    async def type_into(self, reply, label, text):
        """Presses a button that needs something typed."""
        return await self.answer(await self.press(reply, label), text)


class TelegramDoor(Door):
    def __init__(self, fake, inbox, user=None):
        self.fake = fake
        self._inbox = inbox
        self._user = user
        self.stop = asyncio.Event()
        self.running = None

    def start(self, webhook=None):
        self.running = asyncio.create_task(
            adapter.run_telegram(TOKEN, self.fake.root, self._inbox, self.stop, webhook)
        )

    async def cut_off(self):
        """As the deadline after a stop signal does."""
        self.running.cancel()
        await asyncio.wait([self.running])

    def in_group(self, person, admin=False):
        door = TelegramDoor(self.fake, self._inbox, person)
        door.set_admin(admin)
        return door

    def set_admin(self, admin):
        (self.fake.admins.add if admin else self.fake.admins.discard)(self._user)

    async def say(self, text="", photos=(), chat=1, **fields):
        self.fake.push_album(self._chat(chat), text, photos, user=self._user, **fields)
        return await self.replies()

    async def answer(self, prompt, text="", photos=()):
        (reply,) = await self.say(text, photos, reply_to_message=prompt.raw["as_message"])
        return reply

    async def press(self, reply, label, chat=1):
        self.fake.push_press(self._chat(chat), reply.buttons[label], self._user)
        (answer,) = await self.replies()
        return answer

    async def replies(self):
        # Updates are handed on in order, so once this one is, all before it are in the inbox.
        self.fake.push_album(MARKER_CHAT, "/start", [])
        await eventually(lambda: any(sent["chat_id"] == MARKER_CHAT for sent in self.fake.sent))
        await all_answered(self._inbox.app)
        sent, self.fake.sent = self.fake.sent, []
        return [self._seen(fields) for fields in sent if fields["chat_id"] != MARKER_CHAT]

    def _chat(self, chat):
        return GROUP if self._user and chat == 1 else chat

    def _seen(self, fields):
        rows = fields.get("reply_markup", {}).get("inline_keyboard", [])
        buttons = {key["text"]: key["callback_data"] for row in rows for key in row}
        assert "parse_mode" not in fields
        text = fields.get("text", fields.get("caption")).replace("\u2060", "")
        if self._user:
            text = text.replace(f"@{BOT['username']}", "")
        return Seen(text, fields.get("photo"), buttons, fields, fields.get("document"))


class DiscordDoor(Door):
    """Commands go as slash commands where their options allow, and the rest as mentions."""

    def __init__(self, env, servers=None, admin=True):
        self.env = env
        self._servers = {} if servers is None else servers
        self._members = {}
        self._is_admin = admin

    def in_group(self, _person, admin=False):
        return DiscordDoor(self.env, self._servers, admin)

    def set_admin(self, admin):
        member, _ = self.member_and_channel()
        server, _, role = self._servers[1]
        roles = self.env.backend.get_guild(server.id).members[member.id].role_ids
        roles[:] = [role.id] * admin

    def member_and_channel(self, chat=1):
        if chat not in self._servers:
            server = self.env.create_guild(f"server {chat}")
            role = server.create_role("admin", permissions=Permissions(manage_guild=True))
            self._servers[chat] = server, server.create_text_channel("general"), role
        server, channel, role = self._servers[chat]
        if chat not in self._members:
            user = self.env.create_user("tester")
            self._members[chat] = server.add_member(user, roles=[role] * self._is_admin)
        return self._members[chat], channel

    async def say(self, text="", photos=(), chat=1):
        member, channel = self.member_and_channel(chat)
        await self.env.settle()
        files = [("photo.jpg", photo) for photo in photos]
        typed = parse_command(text)
        if (options := _slash_options(typed, files)) is not None:
            return await self.answers(await member.slash(channel, typed.command, **options))
        sent = await member.send(channel, f"{self.env.bot.user.mention} {text}", attachments=files)
        return [await self.seen(message) for message in channel.history() if message.id > sent.id]

    async def press(self, reply, label, chat=1):
        member, _ = self.member_and_channel(chat)
        await self.env.settle()
        (answer,) = await self.answers(await member.click(reply.raw, label=label))
        return answer

    async def type_into(self, reply, label, text):
        member, _ = self.member_and_channel()
        await self.env.settle()
        form = await member.click(reply.raw, label=label)
        (answer,) = await self.answers(await member.submit_modal(form, {"text": text}))
        return answer

    async def answers(self, result):
        return [await self.seen(answer.message) for answer in (result.response, *result.followups)]

    async def seen(self, message):
        files = {file.filename[-3:]: await file.read() for file in message.attachments}
        buttons = {key.label: key.custom_id for row in message.components for key in row.children}
        text = re.sub(r"\\(.)", r"\1", message.content).replace("\u200b", "")
        return Seen(text, files.get("jpg"), buttons, message, files.get("zip"))


def _slash_options(typed, files):
    if not (command := COMMANDS.get(typed.command)):
        return None
    words = typed.argument.split("\n") if typed.argument else []
    least = sum(word.is_required for word in command.words)
    file_counts = range(1, min(5, command.files.most) + 1) if command.files else [0]
    if not least <= len(words) <= len(command.words) or len(files) not in file_counts:
        return None
    options = {word.name: value for word, value in zip(command.words, words, strict=False)}
    if any(
        word.choices and options.get(word.name, word.choices[0]) not in word.choices
        for word in command.words
    ):
        return None
    return options | {
        f"{command.files.name}{index + 1 if index else ''}": file
        for index, file in enumerate(files)
    }


class PageDoor(Door):
    def __init__(self, session):
        self.session = session

    async def say(self, text="", photos=(), chat=1):
        assert chat == 1, "the page has one chat"
        return await self._post([("text", text), *(("photo", photo) for photo in photos)])

    async def press(self, reply, label):
        (answer,) = await self._post([("button", str(reply.buttons[label]))])
        return answer

    async def _post(self, fields):
        form = aiohttp.FormData(default_to_multipart=True)
        for name, value in fields:
            form.add_field(name, value, filename="photo" if name == "photo" else None)
        async with self.session.post("/messages", data=form, raise_for_status=True) as response:
            return [
                Seen(
                    reply["text"],
                    reply["picture"] and base64.b64decode(reply["picture"].partition(",")[2]),
                    {button["label"]: button["id"] for button in reply["buttons"]},
                    file=reply["file"] and base64.b64decode(reply["file"]["content"]),
                )
                for reply in map(json.loads, (await response.read()).splitlines())
            ]


def stall(fake, file):
    """Gives an event that is set once the file is being downloaded, and one that lets it go on."""
    has_begun, may_end = asyncio.Event(), asyncio.Event()

    async def wait(content):
        if content == file:
            has_begun.set()
            await may_end.wait()

    fake.before_download = wait
    return has_begun, may_end


def counted(inbox, outcome, platform="telegram"):
    labels = {"platform": platform, "outcome": outcome}
    return inbox.metrics.registry.get_sample_value("whichcat_messages_total", labels)


@pytest.fixture
async def fake_telegram():
    fake = FakeTelegram()
    async with serving(fake.application) as fake.root:
        yield fake
    assert not fake.faults


@pytest.fixture
async def fake_discord():
    fake = FakeDiscord()
    async with serving(fake.application) as fake.root:
        yield fake
    assert not fake.faults


@pytest.fixture
async def telegram(fake_telegram, inbox, monkeypatch):
    # A scenario sends a group more than its 20 messages a minute.
    monkeypatch.setattr(calls, "AIORateLimiter", partial(AIORateLimiter, group_max_rate=0))
    door = TelegramDoor(fake_telegram, inbox)
    door.start()
    yield door
    door.stop.set()
    await door.running


@pytest.fixture
async def discord(inbox):
    # `simcord.run` must begin and end in one task, and a fixture's two halves do not.
    env = simcord.Env(DiscordBot(inbox, read_photos=False), settle_timeout=PATIENCE)
    await env.start()
    yield DiscordDoor(env)
    await env.shutdown()
    env.raise_errors()
    for request in env.http_requests:
        discord_spec.check_request(request.method, request.path, request.json)


@pytest.fixture
async def page_url(inbox):
    async with serving(page_application(inbox)) as root:
        yield root


@pytest.fixture
async def page(page_url):
    async with aiohttp.ClientSession(page_url) as session:
        yield PageDoor(session)


@pytest.fixture(params=["telegram", "discord", "page"])
def door(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["telegram", "discord"])
def platform(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def connecting(fake_discord, inbox, monkeypatch):
    """Runs the Discord adapter against the fake's sockets, from when it is ready."""
    gateway = yarl.URL(f"{fake_discord.root}/gateway").with_scheme("ws")
    monkeypatch.setattr(Route, "BASE", f"{fake_discord.root}/api/v10")
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
    quickly = partialmethod(Client.__init__, guild_ready_timeout=0.01)
    monkeypatch.setattr(Client, "__init__", quickly)

    @asynccontextmanager
    async def connect(shards=1):
        stop = asyncio.Event()
        running = asyncio.create_task(run_discord(DISCORD_TOKEN, False, inbox, stop, shards))
        await eventually(lambda: inbox.metrics.platforms.get("discord"))
        yield fake_discord
        stop.set()
        await running

    return connect


@pytest.fixture
async def connected(connecting):
    async with connecting() as fake:
        yield fake
