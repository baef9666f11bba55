"""Keeps a server busy, and watches its memory and its fairness."""

import asyncio
import re
import statistics
import time
from collections import Counter
from functools import cache
from typing import Any

from PIL import ImageEnhance, ImageOps

from benchmarks.reliability.stage import Stage
from bot.chat.wording.errors import TOO_BUSY
from core import limits
from tests.photos import chelsea, chelsea_image, encoded

PHOTOS_OF_A_CHAT = 50
FLOODER, BYSTANDER = 1, 2
QUIET_ANSWERS = 5


@cache
def photo(number: int) -> bytes:
    """Of the size that Telegram sends. Each number gives another file, so each head is stored."""
    image = ImageOps.contain(chelsea_image(), (1280, 1280))
    return encoded(ImageEnhance.Brightness(image).enhance(1 - number / 500), quality=87)


async def soak(
    stage: Stage, photos: int, photos_of_a_chat: int = PHOTOS_OF_A_CHAT
) -> dict[str, Any]:
    """Each chat registers a cat of its own name, then sends its next photo after each answer."""
    server = await stage.start("telegram", "discord")
    for platform in ("Telegram", "Discord"):
        await server.says(f"{platform}: ready")
    resident, answered = {0: server.megabytes("VmRSS")}, Counter[str]()

    async def say(chat: int, text: str, file: bytes) -> str:
        if chat % 2:
            (message,) = stage.telegram.push_album(chat, text, [file])
        else:
            message = await stage.discord.direct_message(text, [file], person=chat)
        answer = await stage.answer_to(message)
        assert (answer.chat, set(re.findall(r"Cat\d+", answer.text))) == (chat, {f"Cat{chat}"}), (
            answer
        )
        return answer.text

    async def chat_away(chat: int) -> None:
        await say(chat, f"/register Cat{chat}", chelsea())
        for number in range(photos_of_a_chat):
            await say(chat, "", photo(number))
            answered["Telegram" if chat % 2 else "Discord"] += 1
            if not answered.total() % max(1, photos // 10):
                resident[answered.total()] = server.megabytes("VmRSS")

    started_at, chats = time.monotonic(), range(1, photos // photos_of_a_chat + 1)
    await asyncio.gather(*map(chat_away, chats))
    assert all(len(answers) == 1 for answers in stage.answers.values())
    return {
        "chats": len(chats),
        "photos answered once, in their chat, with its cat": dict(answered),
        "resident MB after so many photos": resident,
        "peak MB": server.megabytes("VmHWM"),
        "photos a second": round(photos / (time.monotonic() - started_at), 1),
    }


async def flood(stage: Stage, photos: int) -> dict[str, float]:
    """One chat sends them all at once, while another sends one after each answer."""
    server = await stage.start("telegram")
    await server.says("Telegram: ready")

    async def seconds_to_answer() -> float:
        sent_at = time.monotonic()
        await stage.answer_to(stage.telegram.push_album(BYSTANDER, "", [photo(0)])[0])
        return time.monotonic() - sent_at

    quiet = [await seconds_to_answer() for _ in range(QUIET_ANSWERS)]
    ids = [stage.telegram.push_album(FLOODER, "", [photo(1)])[0] for _ in range(photos)]
    during, overtaking = [], []
    # Past the limit of photos a minute, the flood's answers cost next to nothing.
    for _ in range(min(photos, limits.PHOTOS_A_MINUTE - QUIET_ANSWERS) // 2):
        before = len(stage.answers)
        during.append(await seconds_to_answer())
        overtaking.append(len(stage.answers) - before - 1)
    await stage.answer_to(ids[-1])
    texts = [answer.text for message in ids for answer in stage.answers.get(message, [])]
    return {
        "flood photos": photos,
        "busy notices": texts.count(TOO_BUSY),
        "the other chat's photos during the flood": len(during),
        "most flood answers while one of those waited": max(overtaking),
        "median seconds without the flood": round(statistics.median(quiet), 3),
        "median seconds during it": round(statistics.median(during), 3),
        "longest seconds during it": round(max(during), 3),
    }
