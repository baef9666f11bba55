"""Many chats at once: photos a second, stalls of the event loop, and a server's peak memory."""

import asyncio
import itertools
import time
from collections.abc import Iterable
from functools import partial

from benchmarks.speed.bench import Bench
from benchmarks.speed.largest import largest_photos
from benchmarks.speed.servers import ON_SMALL_HOST, FakeDoor, require_answer, running_bots
from benchmarks.speed.timing import Goal, print_table, seconds_of
from bot.chat.messages import Attachment, Message, Reply
from bot.chat.platforms import PAGE
from bot.monitoring import Metrics
from bot.queue.inbox import Inbox
from bot.serve import get_ready

# Each server has chats of its own, since a fake that starts again repeats its message ids.
CHATS_OF_PLATFORM, CHATS_OF_SMALL_HOST = range(1, 26), range(26, 51)
CATS_OF_CHAT, PHOTOS_OF_CHAT = 3, 4
TICK_SECONDS = 0.002
SMALL_HOST_MEGABYTES = 512 * 2**20 / 10**6


class Chat:
    """A channel without a platform, whose fake would take its share of the same CPUs."""

    platform = PAGE

    def __init__(self, photos: list[bytes]) -> None:
        self._photos = photos
        self.replies: list[str] = []

    async def download(self, attachment: Attachment) -> bytes:
        return self._photos[int(attachment.reference)]

    async def send(self, reply: Reply) -> None:
        self.replies.append(reply.text)


async def fifty_chats(bench: Bench) -> list[Goal]:
    keys = await bench.fill_chats(CHATS_OF_PLATFORM, CATS_OF_CHAT)
    photos = bench.samples.questions
    baseline = await (await bench.baselines()).photos_a_second(photos[:50])
    chat, numbers, stalls = Chat(photos), itertools.count(), []

    async def send_photos(key: str) -> None:
        for number in itertools.islice(numbers, PHOTOS_OF_CHAT):
            photo = Attachment(reference=str(number % len(photos)), size=0)
            message = Message(id=number + 1, gallery=key, place=key, sender=key, photos=(photo,))
            await inbox.deliver(message, chat)

    async def watch_loop() -> None:
        while True:
            stalls.append(await seconds_of(asyncio.sleep(TICK_SECONDS)) - TICK_SECONDS)

    await get_ready(bench.app)
    await bench.core(bench.warm_up)
    async with Inbox(bench.app, Metrics()).running() as inbox:
        watching = asyncio.create_task(watch_loop())
        seconds = await seconds_of(asyncio.gather(*map(send_photos, keys)))
        watching.cancel()
    for text in chat.replies:
        require_answer(text)
    rate = len(keys) * PHOTOS_OF_CHAT / seconds
    print_table(
        ["50 chats at once", "Photos a second"],
        [["YOLO11n + DINOv2-small, on all CPUs", baseline], ["whichcat, inbox to reply", rate]],
    )
    return [
        Goal("Photos a second, times the second baseline", rate / baseline, least=2),
        Goal("Longest stall of the event loop, ms", 1000 * max(stalls), most=50),
    ]


async def memory(bench: Bench) -> list[Goal]:
    await bench.fill_chats(CHATS_OF_PLATFORM, CATS_OF_CHAT)
    async with running_bots(bench.database, **bench.settings) as (server, doors):
        idle, start = server.peak_megabytes, time.perf_counter()
        answers = await asyncio.gather(
            *(_flood(bench, CHATS_OF_PLATFORM, door) for door in doors.values())
        )
        rate, loaded = sum(answers) / (time.perf_counter() - start), server.peak_megabytes
    rows = [["Started", idle, ""], ["50 chats at once", loaded, f"{rate:.1f} photos a second"]]
    print_table(["Both adapters", "Peak MB so far", "Result"], rows)
    return [Goal("Peak memory under load, MB", loaded, most=350)]


async def small_host(bench: Bench) -> list[Goal]:
    await bench.fill_chats(CHATS_OF_SMALL_HOST, CATS_OF_CHAT)
    flood = partial(_flood, bench, CHATS_OF_SMALL_HOST)
    async with running_bots(bench.database, ON_SMALL_HOST, **bench.settings) as (server, doors):
        await asyncio.gather(*map(flood, doors.values()))
        rows = [["50 chats at once", server.peak_megabytes, ""]]
        # Telegram hands over no file above 20 MiB.
        largest = await asyncio.to_thread(largest_photos, bench.samples.questions[0])
        for name, file in largest.items():
            (text,) = await _replies(doors["Discord"], [(CHATS_OF_SMALL_HOST[0], file)])
            rows.append([name, server.peak_megabytes, text.splitlines()[0]])
        _, large = await asyncio.gather(
            flood(doors["Telegram"]),
            _replies(doors["Discord"], enumerate(largest.values(), CHATS_OF_SMALL_HOST[0])),
        )
        refused = f"{sum('over the limit' in text for text in large)} refused"
        rows.append(["All at once, beside 25 chats", peak := server.peak_megabytes, refused])
    print_table(["Both adapters, planning for 512 MiB", "Peak MB so far", "Result"], rows)
    return [Goal("Peak memory with the largest photos, MB", peak, most=SMALL_HOST_MEGABYTES)]


async def _flood(bench: Bench, chats: range, door: FakeDoor) -> int:
    photos = itertools.cycle(bench.samples.questions)
    texts = await _replies(door, zip([*chats] * PHOTOS_OF_CHAT, photos, strict=False))
    for text in texts:
        require_answer(text)
    return len(texts)


async def _replies(door: FakeDoor, photos: Iterable[tuple[int, bytes]]) -> list[str]:
    sent = [await door.send(chat, photo) for chat, photo in photos]
    return [(await door.reply())[1] for _ in sent]
