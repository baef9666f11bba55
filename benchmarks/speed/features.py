"""The other features' work, small and large, in a process that has loaded its networks."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import cycle, islice

from sqlalchemy import delete, select

from benchmarks.speed.bench import Bench
from benchmarks.speed.samples import GALLERY, source
from benchmarks.speed.timing import Goal, print_table, seconds_of
from core.images import drawing
from core.images.photos import to_jpeg
from core.lookalikes import cards
from core.lookalikes.catalogues.folder import Folder
from core.storage.tables import heads, vectors

LOOKALIKE_PHOTOS = 10

Job = Callable[[], Awaitable[object]]


async def features(bench: Bench) -> list[Goal]:
    await bench.core(bench.warm_up)
    await bench.app.lookalikes.of_main_face(GALLERY, bench.warm_up[0], 3)
    rows = []

    async def measure(name: str, items: int, job: Job) -> None:
        cpu_before = time.process_time()
        wall = 1000 * await seconds_of(job())
        rows.append(
            [name, items, wall, wall / items, 1000 * (time.process_time() - cpu_before) / items]
        )

    app, photos = bench.app, bench.samples.questions
    for size in (3, min(50, len(photos))):
        sources = map(source, photos[:size])
        job = partial(app.registry.register, f"registering {size}", "Tom", sources, force=True)
        await measure("Registering photos", size, job)

    job = partial(_lookalikes, bench)
    await measure("Look-alikes among 10 cats", LOOKALIKE_PHOTOS, job)
    bench.saved("pets", photos)
    job = partial(app.catalogues.update, Folder(bench.folder / "pets"))
    await measure("Adding pets to a catalogue", len(photos), job)
    await measure("Look-alikes with that catalogue", LOOKALIKE_PHOTOS, partial(_lookalikes, bench))
    for name, size, draw in await _pictures(bench):
        await app.worker.run(draw)
        await measure(name, size, partial(app.worker.run, draw))

    for size in (8, 80):
        lost = await _lose_vectors(bench, size)
        await measure("Embedding stored photos again", lost, app.naming.embed_all)
    print_table(["Feature", "Items", "ms", "ms an item", "CPU ms an item"], rows)
    return []


async def _lookalikes(bench: Bench) -> None:
    for photo in islice(cycle(bench.warm_up), LOOKALIKE_PHOTOS):
        await bench.app.lookalikes.of_main_face(GALLERY, photo, 3)


async def _pictures(bench: Bench) -> list[tuple[str, int, Callable[[], bytes]]]:
    found = await bench.app.lookalikes.of_main_face(GALLERY, bench.warm_up[0], 1)
    jpeg = to_jpeg(found.portrait)
    entries = [cards.Entry(number, found.lookalikes[0].pet, jpeg) for number in range(1, 21)]
    return [
        *(
            ("Contact sheet", size, partial(drawing.sheet_of_stored, [jpeg] * size))
            for size in (3, 20)
        ),
        ("Look-alike card", 1, partial(cards.best_card, found.portrait, entries[:3])),
        ("Look-alike card", 20, partial(cards.pairs_card, [found.portrait] * 20, entries)),
    ]


async def _lose_vectors(bench: Bench, most: int) -> int:
    """As after a change of model."""
    registered = select(heads.c.picture_id).where(heads.c.cat_id.is_not(None)).limit(most)
    stale = vectors.c.picture_id.in_(registered), vectors.c.purpose == "naming"
    async with bench.app.database.writing() as connection:
        return (await connection.execute(delete(vectors).where(*stale))).rowcount
