import asyncio
import threading
from contextlib import closing
from unittest.mock import Mock

import pytest

from core import worker as workers
from core.recognition.vision import Vision
from models import host, runtime
from models.host import are_cpus_shared
from tests.photos import chelsea


async def test_a_photo_gets_the_same_vector_alone_and_beside_another(vision, monkeypatch):
    monkeypatch.setattr(workers, "usable_cpus", lambda: 2)
    sight, together = vision.look(chelsea()), threading.Barrier(2, timeout=30)

    def embed(meet):
        meet()
        found = are_cpus_shared(), vision.embed(sight, sight.cats()[0])
        meet()
        return found

    with closing(workers.Worker()) as worker:
        pair = await asyncio.gather(*(worker.run(embed, together.wait) for _ in range(2)))
        was_shared, alone = await worker.run(embed, lambda: None)
    assert [was_shared, *(is_shared for is_shared, _ in pair)] == [False, True, True]
    assert all(alone @ vector > 0.999 for _, vector in pair)


@pytest.mark.parametrize(
    ("megabytes", "cpus", "sessions"), [(2000, 2, 5), (512, 2, 3), (2000, 1, 3)]
)
def test_only_a_host_with_cpus_and_memory_to_spare_holds_the_weights_twice(
    vision, monkeypatch, megabytes, cpus, sessions
):
    load = Mock(wraps=runtime.load_network)
    monkeypatch.setattr(runtime, "load_network", load)
    monkeypatch.setattr(runtime, "usable_cpus", lambda: cpus)
    monkeypatch.setattr(host, "usable_memory", lambda: megabytes * 2**20)
    Vision(vision.model).load()
    assert load.call_count == sessions
