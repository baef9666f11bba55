"""The three chat front doors behind one interface, each driven through its real library."""

import asyncio
import base64
import re
from dataclasses import dataclass, field

import aiohttp
import pytest
import simcord

from bot.chat.commands import COMMANDS, parse_command
from bot.discord.adapter import DiscordBot
from bot.telegram.adapter import run_telegram
from bot.web.adapter import page_application
from tests.command import PATIENCE, eventually
from tests.fakes.discord import FakeDiscord
from tests.fakes.server import serving
from tests.fakes.telegram import TOKEN, FakeTelegram

MARKER_CHAT = 999


@dataclass
class Seen:
    """A message of the bot's, as its reader sees it."""

    text: str
    picture: bytes | None = None
    buttons: dict = field(default_factory=dict)
    raw: object = None


class Door:
    async def one(self, text="", photos=(), chat=1):
        (reply,) = await self.say(text, photos, chat)
        return reply


class TelegramDoor(Door):
    def __init__(self, fake, inbox):
        self.fake = fake
        self._inbox = inbox

    async def say(self, text="", photos=(), chat=1):
        self.fake.push_album(chat, text, photos)
        return await self.replies()

    async def press(self, reply, label, chat=1):
        self.fake.push_press(chat, reply.buttons[label])
        (answer,) = await self.replies()
        return answer

    async def replies(self):
        # Updates are handed on in order, so once this one is, all before it are in the inbox.
        self.fake.push_album(MARKER_CHAT, "/start", [])
        await eventually(lambda: any(sent["chat_id"] == MARKER_CHAT for sent in self.fake.sent))
        await self._inbox.drain()
        sent, self.fake.sent = self.fake.sent, []
        return [self._seen(fields) for fields in sent if fields["chat_id"] != MARKER_CHAT]

    def _seen(self, fields):
        rows = fields.get("reply_markup", {}).get("inline_keyboard", [])
        buttons = {key["text"]: key["callback_data"] for row in rows for key in row}
        assert "parse_mode" not in fields
        text = fields.get("text", fields.get("caption")).replace("\u2060", "")
        return Seen(text, fields.get("photo"), buttons, fields)


class DiscordDoor(Door):
    """Commands go as slash commands where their options allow, and the rest as mentions."""

    def __init__(self, env):
        self.env = env
        self._servers = {}

    def member_and_channel(self, chat=1):
        if chat not in self._servers:
            server = self.env.create_guild(f"server {chat}")
            member = server.add_member(self.env.create_user("tester"))
            self._servers[chat] = member, server.create_text_channel("general")
        return self._servers[chat]

    async def say(self, text="", photos=(), chat=1):
        member, channel = self.member_and_channel(chat)
        await self.env.settle()
        files = [("photo.jpg", photo) for photo in photos]
        typed = parse_command(text)
        command = COMMANDS.get(typed.command)
        if (
            command
            and command.photos == (min(1, len(files)) if command.takes_name else len(files))
            and command.takes_name == bool(typed.argument)
        ):
            options = {
                f"photo{index + 1 if index else ''}": file for index, file in enumerate(files)
            }
            name = {"name": typed.argument} if typed.argument else {}
            return await self._answers(await member.slash(channel, command.name, **name, **options))
        sent = await member.send(channel, f"{self.env.bot.user.mention} {text}", attachments=files)
        return [await self.seen(message) for message in channel.history() if message.id > sent.id]

    async def press(self, reply, label, chat=1):
        member, _ = self.member_and_channel(chat)
        (answer,) = await self._answers(await member.click(reply.raw, label=label))
        return answer

    async def _answers(self, result):
        return [await self.seen(answer.message) for answer in (result.response, *result.followups)]

    async def seen(self, message):
        picture = await message.attachments[0].read() if message.attachments else None
        buttons = {key.label: key.custom_id for row in message.components for key in row.children}
        text = re.sub(r"\\(.)", r"\1", message.content).replace("\u200b", "")
        return Seen(text, picture, buttons, message)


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
                )
                for reply in await response.json()
            ]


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


@pytest.fixture
async def telegram(fake_telegram, inbox):
    stop = asyncio.Event()
    running = asyncio.create_task(run_telegram(TOKEN, fake_telegram.root, inbox, stop))
    yield TelegramDoor(fake_telegram, inbox)
    stop.set()
    await running


@pytest.fixture
async def discord(inbox):
    # `simcord.run` must begin and end in one task, and a fixture's two halves do not.
    env = simcord.Env(DiscordBot(inbox, read_photos=False), settle_timeout=PATIENCE)
    await env.start()
    yield DiscordDoor(env)
    await env.shutdown()
    env.raise_errors()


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
