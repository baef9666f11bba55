"""Real servers that are killed or flooded: small benchmarks, and crashes by design."""

import asyncio

import pytest

from benchmarks.reliability import crashes, load
from benchmarks.reliability.stage import WEBHOOK, open_stage
from bot.chat.wording.errors import GIVEN_UP
from core import limits
from core.budget import SLOTS
from tests.command import eventually
from tests.database import on_both_databases, on_postgres
from tests.doors import stall
from tests.fakes.discord import EPHEMERAL
from tests.photos import chelsea


@pytest.fixture
async def stage(database_url, tmp_path):
    async with open_stage(database_url, tmp_path) as opened:
        yield opened


@on_both_databases
async def test_kills_lose_nothing_and_repeat_no_change(stage):
    assert (await crashes.kills(stage, 2))["messages, all answered"] >= 40


@on_postgres
async def test_a_server_finishes_the_work_of_one_that_is_killed(stage):
    assert (await crashes.takeover(stage, 6))["messages, all answered"] >= 60


@on_postgres
async def test_a_full_server_leaves_the_messages_that_it_takes_in_to_another(stage):
    """While both have room, the quicker server may well answer everything."""
    downloads, may_end = [], asyncio.Event()

    async def hang(file):
        if file == chelsea():
            downloads.append(file)
            await may_end.wait()

    stage.telegram.before_download = hang
    full = await stage.start("telegram", **WEBHOOK)
    await eventually(lambda: stage.telegram.webhook)
    async with stage.telegram.posting_to([await full.url("telegram")]):
        stuck = [
            stage.telegram.push_album(chat, "/register Tom", [chelsea()])[0]
            for chat in range(1, SLOTS + 1)
        ]
        await eventually(lambda: len(downloads) == len(stuck))
        await stage.start("telegram", **WEBHOOK)
        await stage.answer_to(stage.telegram.push_album(100, "", [chelsea(1)])[0])
        assert await full.answered() == 0
        may_end.set()
        for message in stuck:
            assert "Registered Tom" in (await stage.answer_to(message)).text


async def test_chats_on_both_platforms_get_their_own_answers(stage):
    assert (await load.soak(stage, 20, photos_of_a_chat=1))["chats"] == 20


async def test_a_flood_does_not_push_ahead_of_another_chat(stage):
    """In order of arrival, all 20 would come first. Taking turns, about 2 do."""
    assert (await load.flood(stage, 20))["most flood answers while one of those waited"] <= 10


async def test_a_message_that_keeps_crashing_the_bot_is_dropped_alone(stage):
    poison, downloads, has_crashed = chelsea(3), [], asyncio.Event()

    async def crash_on_poison(file):
        """The first time, with the other two in flight."""
        downloads.append(file)
        if file == poison:
            await eventually(lambda: len(downloads) >= 3)
            stage.servers[-1].process.kill()
            has_crashed.set()
        await has_crashed.wait()

    stage.telegram.before_download = crash_on_poison
    messages = [
        stage.telegram.push_album(chat, "/register Tom", [photo])[0]
        for chat, photo in ((1, poison), (2, chelsea()), (3, chelsea(1)), (1, chelsea()))
    ]
    for _ in range(limits.CRASHES_OF_A_MESSAGE):
        await (await stage.start("telegram")).status()
    await stage.start("telegram")
    dropped, *others = [(await stage.answer_to(message)).text for message in messages]
    assert (dropped, downloads.count(poison)) == (GIVEN_UP, limits.CRASHES_OF_A_MESSAGE)
    assert all("Registered Tom" in text for text in others)


@on_postgres
async def test_a_dead_servers_shard_and_messages_are_taken_over(stage):
    discord = stage.discord
    doomed = await stage.start("discord", "telegram")
    await doomed.says("Discord: ready")
    survivor = await stage.start("discord", "telegram")
    await survivor.says("stands by")
    await survivor.says("another process polls")
    has_begun, _ = stall(discord, chelsea())
    registering = await discord.direct_message("/register Tom", [chelsea()])
    await eventually(has_begun.is_set)
    has_begun, _ = stall(discord, chelsea(1))
    await discord.slash_as_user_install("who", server=5, photos=[chelsea(1)])
    await eventually(has_begun.is_set)
    discord.before_download = None
    await doomed.kill()

    assert "Registered Tom" in (await stage.answer_to(registering)).text
    (follow_up,) = await eventually(lambda: discord.sent)
    assert (follow_up["path"], follow_up["flags"]) == ("/api/v10/webhooks/900/token", EPHEMERAL)
    await stage.answer_to(stage.telegram.push_album(1, "/start", [])[0])
    await survivor.says("Discord: ready")
    assert "1. Tom" in (await stage.answer_to(await discord.direct_message("/cats"))).text
    assert discord.logins == [[0, 1]] * 2
