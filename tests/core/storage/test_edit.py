"""Rules that hold after any sequence of changes."""

import random
from contextlib import suppress

import pytest

from core.errors import NothingToUndoError, WhichcatError
from core.galleries.corrections import Claim
from core.permissions import HOST, Editors, GallerySettings
from core.storage import chats
from core.storage.snapshot import cat_records
from tests.database import kept_heads, on_both_databases

pytestmark = on_both_databases

NAMES = ["Tom", "tom", "Luna", "Mochi"]


async def state(app):
    async with app.database.reading() as connection:
        records = await cat_records(connection, "home")
    assert all(record.photos for record in records)
    voting = sorted(record.cat.name for record in records if not record.cat.is_archived)
    assert sorted((await app.naming.rosters.get("home")).names) == voting
    return records


async def random_change(app, heads, dice):
    galleries, head, name = app.galleries, dice.choice(heads), dice.choice(NAMES)
    changes = [lambda: app.corrections.claim("home", HOST, Claim(head, name))] * 3
    if cats := await galleries.all_cats("home"):
        cat, other = dice.choice(cats), dice.choice(cats)
        own = dice.choice(await galleries.heads(cat))
        changes += [
            lambda: app.corrections.claim("home", HOST, Claim(own, name, was=cat.id)),
            lambda: app.corrections.deny("home", HOST, own, cat),
            lambda: galleries.rename("home", HOST, cat, name),
            lambda: galleries.merge("home", HOST, cat, other),
            lambda: galleries.forget("home", HOST, cat),
            lambda: galleries.archive("home", HOST, cat, not cat.is_archived),
            lambda: galleries.remove_photo("home", HOST, cat, own),
        ]
    with suppress(WhichcatError):
        await dice.choice(changes)()


@pytest.mark.parametrize("seed", range(2))
async def test_undo_walks_back_through_every_state(app, seed):
    dice, heads = random.Random(seed), await kept_heads(app, "home", 8)
    states = [await state(app)]
    for _ in range(30):
        await random_change(app, heads, dice)
        if len(await app.history.standing("home")) == len(states):
            states.append(await state(app))
        assert await state(app) == states[-1]
    assert len(states) > 10
    for number, expected in enumerate(reversed(states[:-1])):
        await app.history.undo("home", HOST, str(number))
        assert await state(app) == expected
    with pytest.raises(NothingToUndoError):
        await app.history.undo("home", HOST, "one more")


@pytest.mark.parametrize("seed", range(2))
async def test_any_change_undone_out_of_turn_can_be_redone(app, seed):
    dice, heads = random.Random(seed), await kept_heads(app, "home", 8)
    for _ in range(30):
        await random_change(app, heads, dice)
    before, redone = await state(app), 0
    for change in await app.history.standing("home"):
        try:
            undone = await app.history.undo("home", HOST, "press", change.id)
        except WhichcatError:
            pass
        else:
            await state(app)
            await app.history.undo("home", HOST, "press", undone.reversal)
            redone += 1
        assert await state(app) == before
    assert redone


async def test_a_registration_under_way_during_a_move_joins_the_moved_gallery(app):
    settings = GallerySettings(editors=Editors.ADMINS)
    await app.galleries.set_settings("old", HOST, settings)
    for name in ("Tom", "Luna"):
        heads = await kept_heads(app, "old", 2)
        await app.corrections.claim("old", HOST, Claim(heads[name == "Tom"], name))
        async with app.database.writing() as connection:
            await chats.move_gallery(connection, "old", "new")
    assert (await app.naming.rosters.get("new")).names == ["Tom", "Luna"]
    assert await app.galleries.settings("new") == settings


async def test_more_rows_than_a_query_takes_parameters_are_merged_and_undone(app):
    heads = await kept_heads(app, "home", 2)
    tom, kit = [
        (await app.corrections.claim("home", HOST, Claim(head, name))).cat
        for head, name in zip(heads, ["Tom", "Kit"], strict=True)
    ]
    async with app.database.writing() as connection:
        await connection.exec_driver_sql(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers "
            "WHERE n < 33000) INSERT INTO sightings (gallery_id, cat_id, digest, seen_at, kept_at) "
            "SELECT gallery_id, id, CAST(n AS TEXT), n + 0.5, 1 FROM numbers, cats "
            f"WHERE id = {tom.id}"
        )
    await app.galleries.merge("home", HOST, tom, kit)
    assert [seen.times for seen in await app.sightings.last_seen("home")] == [33_002]
    await app.history.undo("home", HOST, "undo")
    assert [seen.times for seen in await app.sightings.last_seen("home")] == [1, 33_001]
