import asyncio

from core.galleries import naming
from core.galleries.cache import GalleryCache
from core.galleries.corrections import Claim
from core.galleries.embeddings import Embeddings
from core.permissions import HOST
from core.progress import unwatched
from core.storage.pictures import Space
from tests.database import kept_heads, on_both_databases

pytestmark = on_both_databases


async def with_cats(app, gallery, *names):
    heads = await kept_heads(app, gallery, len(names))
    return [
        (await app.corrections.claim(gallery, HOST, Claim(head, name))).cat
        for head, name in zip(heads, names, strict=True)
    ]


async def test_a_cat_that_was_forgotten_and_expired_unnoticed_has_no_vote(app, pass_days):
    tom, _ = await with_cats(app, "home", "Tom", "Kit")
    assert (await app.naming.rosters.get("home")).names == ["Tom", "Kit"]
    await app.galleries.forget("home", HOST, tom)
    await pass_days(31)
    assert (await app.naming.rosters.get("home")).names == ["Kit"]


async def test_changes_while_a_gallery_loads_are_not_missed(app, vision, monkeypatch):
    monkeypatch.setattr("core.galleries.cache.CATS_AT_ONCE", 1)
    tom, _, rex = await with_cats(app, "home", "Tom", "Kit", "Rex")
    loop, summarised = asyncio.get_running_loop(), []

    def summarise(cats):
        if not summarised:
            asyncio.run_coroutine_threadsafe(
                app.galleries.merge("home", HOST, rex, tom), loop
            ).result()
        summarised.extend(cats)
        return [cat.head_ids for cat in cats]

    space = Space("naming", vision.model.embedder_id)
    embeddings = Embeddings(app.database, app.worker, space, vision.embed_stored, unwatched)
    cache = GalleryCache(app.database, app.worker, embeddings, summarise, dict)
    assert (
        await asyncio.gather(cache.get("home"), cache.get("home"))
        == [{"Tom": [1, 3], "Kit": [2]}] * 2
    )
    assert len(summarised) == 3


async def test_the_galleries_unused_for_longest_make_room(app, monkeypatch):
    for key in "abc":
        await with_cats(app, key, "Tom")
    monkeypatch.setattr("core.galleries.cache.MOST_CACHED_VECTORS", 4)
    get = app.naming.rosters.get
    first = {key: await get(key) for key in "abc"}
    assert [await get(key) is first[key] for key in "cba"] == [True, True, False]


async def test_large_galleries_are_preloaded_as_far_as_there_is_room(app, monkeypatch):
    for key, names in {"small": "A", "large": "AB", "larger": "ABC", "largest": "ABCD"}.items():
        await with_cats(app, key, *names)
    loaded = []
    monkeypatch.setattr(naming, "CATS_WORTH_PRELOADING", 2)
    monkeypatch.setattr(app.naming.rosters, "get", lambda key: asyncio.sleep(0, loaded.append(key)))
    await app.naming.preload()
    monkeypatch.setattr(naming, "MOST_CACHED_VECTORS", 15)
    await app.naming.preload()
    assert loaded == ["largest", "larger", "large", "largest"]
