import asyncio
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest
from PIL import Image

from core.errors import TooManyPixelsError
from core.images.photos import decode
from core.worker import Worker
from models import host
from tests.command import PATIENCE, eventually, saved
from tests.photos import chelsea, encoded

SMALL_HOST = 512 * 2**20
BUSY_SERVER = 330_000_000
DECODE_ALL = """
import asyncio, pathlib, re, sys
from core.images.photos import decode
from core.worker import Worker

def status(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024

async def main(worker):
    files = [pathlib.Path(name).read_bytes() for name in sys.argv[1:]]
    before = status("VmRSS")
    await asyncio.gather(*(worker.run(decode, file) for file in files))
    print(status("VmHWM") - before)

asyncio.run(main(Worker()))
"""


def test_photos_at_the_limit_share_a_small_hosts_memory():
    largest = Image.new("RGB", (8160, 6120), "tan")
    files = [
        saved("progressive", encoded(largest, progressive=True)),
        saved("png", encoded(largest, "PNG", compress_level=1)),
        saved("webp", encoded(largest, "WEBP", method=0)),
        saved("baseline", encoded(Image.new("L", (16_700, 12_500)))),
    ]
    command = [sys.executable, "-c", DECODE_ALL, *files, *files]
    growth = int(subprocess.run(command, capture_output=True, check=True).stdout)
    assert growth < SMALL_HOST - BUSY_SERVER


def test_a_photo_that_would_not_fit_names_a_limit_that_does(monkeypatch):
    def progressive(megapixels):
        return encoded(Image.new("RGB", (5000, 200 * megapixels)), progressive=True, subsampling=0)

    file = progressive(20)
    assert decode(file)
    monkeypatch.setattr(
        host, "usable_memory", lambda: psutil.Process().memory_info().rss + 140 * 10**6
    )
    with pytest.raises(TooManyPixelsError) as raised:
        decode(file)
    assert decode(progressive(raised.value.limit // 10**6))


@pytest.mark.parametrize(
    ("groups", "file"), [("0::/a", "a/memory.max"), ("4:memory:/x", "memory/memory.limit_in_bytes")]
)
def test_a_containers_cap_is_found(tmp_path, groups, file):
    saved(tmp_path / "proc/self/cgroup", groups.encode())
    assert host.usable_memory(tmp_path) > SMALL_HOST
    saved(tmp_path / "sys/fs/cgroup" / file, b"%d\n" % SMALL_HOST)
    assert host.usable_memory(tmp_path) == SMALL_HOST


async def test_large_photos_take_turns_and_hold_up_no_ordinary_one():
    large = encoded(Image.new("P", (6000, 4000)), "GIF")
    decoded, may_end = [], threading.Event()

    def hold(file):
        decoded.append(decode(file))
        may_end.wait(PATIENCE)

    with closing(Worker()) as worker:
        waiting = asyncio.gather(*(worker.run(hold, large) for _ in range(worker.threads + 1)))
        await eventually(lambda: decoded)
        await worker.run(decode, chelsea())
        assert len(decoded) == 1
        may_end.set()
        await waiting
    assert len(decoded) == worker.threads + 1


async def test_photos_answered_side_by_side_get_their_own_answers(app):
    photos = [chelsea(view) for view in range(3)]

    def vector(file):
        # The fixture remembers what `look` gave, so its class is asked.
        sight = type(app.vision).look(app.vision, file)
        return app.vision.embedder.embed(sight.portrait(sight.heads[0])).tolist()

    together = await asyncio.gather(*(app.worker.run(vector, photo) for photo in photos * 3))
    assert together == list(map(vector, photos)) * 3
