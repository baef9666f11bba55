"""`whichcat serve` as its own process."""

import asyncio
import re
import signal
import socket
import sqlite3
from contextlib import closing

import aiohttp
import pytest

from tests.command import eventually, whichcat
from tests.fakes import discord, telegram
from tests.fakes.catalogues import KEY, POSTCODE
from tests.photos import chelsea


@pytest.fixture
def both(fake_telegram, fake_discord):
    return {
        "TELEGRAM_TOKEN": telegram.TOKEN,
        "TELEGRAM_API_URL": fake_telegram.root,
        "DISCORD_TOKEN": discord.TOKEN,
        "TEST_DISCORD_ROOT": fake_discord.root,
    }


async def test_both_platforms_finish_their_answers_on_sigterm(
    spawn, both, fake_telegram, fake_discord
):
    server = await spawn("serve", **both)
    await server.says("Discord: ready")
    await fake_discord.direct_message("/register Chelsea", [chelsea(), chelsea(1)])
    await fake_discord.direct_message("", [chelsea(2)])
    await eventually(lambda: len(fake_discord.sent) == 2)
    assert "That is Chelsea" in fake_discord.sent[1]["content"]
    assert fake_discord.sent[1]["allowed_mentions"] == {"parse": []}

    fake_telegram.push_album(1, "/register Tom", [chelsea(), chelsea(1)])
    await eventually(lambda: not fake_telegram.updates)
    server.process.send_signal(signal.SIGTERM)
    assert await server.status() == 0
    assert ["Registered Tom with 2 photos" in sent["text"] for sent in fake_telegram.sent] == [True]
    for unwanted in ("fake-telegram-token", discord.TOKEN, "Traceback", "WARNING", "ERROR"):
        assert unwanted not in server.output

    again = await spawn("serve", **both)
    await again.says("Discord: ready")
    assert fake_discord.syncs == 1


@pytest.mark.parametrize("setting", ["TELEGRAM_TOKEN", "DISCORD_TOKEN"])
async def test_a_rejected_token_is_named_but_not_shown(spawn, both, setting):
    server = await spawn(
        "serve", **both | {"TELEGRAM_TOKEN": "", "DISCORD_TOKEN": "", setting: "1:wrong-secret"}
    )
    assert await server.status() == 1
    assert f"rejected {setting}" in server.output
    assert "wrong-secret" not in server.output
    assert "Traceback" not in server.output


async def test_one_platform_goes_on_when_the_other_is_refused(spawn, both, fake_telegram):
    server = await spawn("serve", **both, DISCORD_READ_PHOTOS="yes")
    await server.says("needs the Message Content intent")
    fake_telegram.push_album(1, "/start", [])
    await eventually(lambda: fake_telegram.sent)


async def test_without_a_token_the_page_is_served(spawn):
    server = await spawn("serve", "--port", 0)
    await server.says("http://127.0.0.1:")
    await server.says("whichcat catalog fetch oxford")
    async with aiohttp.request("GET", re.search(r"http://\S+", server.output)[0]) as response:
        assert "<title>whichcat" in await response.text()
    server.process.send_signal(signal.SIGINT)
    assert await server.status() == 0


async def test_a_port_in_use_is_named(spawn):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        server = await spawn("serve", "--port", port)
        assert await server.status() == 1
    assert f"Port {port} is in use. Choose another" in server.output


async def test_adoptable_pets_are_refreshed_once_they_are_a_day_old(spawn, fake_rescuegroups):
    await asyncio.to_thread(whichcat, "catalog", "fetch", "rescuegroups", "--near", POSTCODE)
    with closing(sqlite3.connect("whichcat.sqlite3")) as database, database:
        database.execute("UPDATE catalogues SET updated_at = updated_at - 24 * 60 * 60")
    del fake_rescuegroups.pets["cats"]["2"]

    refused = await spawn("serve", "--port", 0, RESCUEGROUPS_KEY=f"{KEY}!")
    await refused.says("stay as they were. RescueGroups rejected RESCUEGROUPS_KEY")
    server = await spawn("serve", "--port", 0)
    await server.says("0 new, 1 gone")
    assert KEY not in refused.output + server.output
    assert "catalog fetch" not in server.output


async def test_a_host_that_wipes_its_disk_is_refused(spawn):
    server = await spawn("serve", "--port", 0, DYNO="worker.1")
    assert await server.status() == 1
    assert "wipes its disk" in server.output
