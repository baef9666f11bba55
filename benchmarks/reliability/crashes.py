"""Kills servers while chats are at work."""

import asyncio
import random
import time
from itertools import count

from benchmarks.reliability.households import SCRIPT, Household, check_all
from benchmarks.reliability.stage import WEBHOOK, Stage
from tests.command import eventually
from tests.doors import stall
from tests.photos import chelsea

CHATS_AT_ONCE = 4
# Counted in answers, so that a slow machine gets as far as a fast one.
MOST_ANSWERS_IN_A_LIFE = 12
LONGEST_LAST_SECONDS = 0.5
# A webhook gets an album's parts one by one, and a stall of this machine must not split it.
PATIENT_WITH_ALBUMS = {"TEST_ALBUM_SECONDS": "5"}


async def kills(stage: Stage, number: int) -> dict[str, int]:
    """One polling server, killed at random moments and started again."""
    chance, households, chats = random.Random(0), [], count(1)
    is_over = asyncio.Event()

    async def keep_chatting() -> None:
        while not is_over.is_set():
            households.append(household := Household(next(chats)))
            await household.play(stage)

    async with asyncio.TaskGroup() as group:
        for _ in range(CHATS_AT_ONCE):
            group.create_task(keep_chatting())
        for _ in range(number):
            server = await stage.start("telegram")
            await server.says("Galleries are stored")
            await _answers_reach(
                stage, len(stage.answers) + chance.randint(0, MOST_ANSWERS_IN_A_LIFE)
            )
            await asyncio.sleep(chance.uniform(0, LONGEST_LAST_SECONDS))
            await server.kill()
        is_over.set()
        last = await stage.start("telegram")
    last.process.terminate()
    assert await last.status() == 0
    taken_over = sum("Taking over" in server.output for server in stage.servers)
    return {
        "kills": number,
        "kills in mid-answer": taken_over,
        **await check_all(stage, households),
    }


async def takeover(stage: Stage, chats: int) -> dict[str, float]:
    """Two servers behind one webhook. One is killed halfway, and stays dead."""
    doomed = await stage.start("telegram", **WEBHOOK, **PATIENT_WITH_ALBUMS)
    await eventually(lambda: stage.telegram.webhook)
    # Otherwise it might have finished its share by then, and leave nothing to take over.
    has_begun, _ = stall(stage.telegram, chelsea(3))
    async with stage.telegram.posting_to([await doomed.url("telegram")]):
        (stuck,) = stage.telegram.push_album(chats + 1, "/register Tom", [chelsea(3)])
        await eventually(has_begun.is_set)
    survivor = await stage.start("telegram", **WEBHOOK, **PATIENT_WITH_ALBUMS)
    urls = [await server.url("telegram") for server in (doomed, survivor)]
    households = [Household(chat) for chat in range(1, chats + 1)]
    async with stage.telegram.posting_to(urls), asyncio.TaskGroup() as group:
        for household in households:
            group.create_task(household.play(stage))
        await _answers_reach(stage, chats * len(SCRIPT) // 2)
        shares = [await server.answered() for server in (doomed, survivor)]
        stage.telegram.before_download = None
        await doomed.kill()
        killed_at = time.monotonic()
        await survivor.says("Taking over")
        seconds = round(time.monotonic() - killed_at, 2)
        assert "Registered Tom" in (await stage.answer_to(stuck)).text
    survivor.process.terminate()
    assert await survivor.status() == 0
    assert len(stage.answers.pop(stuck)) == 1
    return {
        "answered by the killed server": shares[0],
        "answered by the other until then": shares[1],
        "seconds until it took over": seconds,
        **await check_all(stage, households),
    }


async def _answers_reach(stage: Stage, number: int) -> None:
    """Fails only if they stop coming."""
    while (so_far := len(stage.answers)) < number:
        await eventually(lambda: len(stage.answers) > so_far)
