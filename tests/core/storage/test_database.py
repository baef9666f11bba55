import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core import limits
from core.app import open_app
from core.errors import CatFullError, GalleryFullError
from core.galleries.corrections import Claim
from core.permissions import HOST
from core.storage.galleries import names_containing
from core.storage.tables import metadata
from tests.database import kept_heads, on_both_databases, rows_in
from tests.doors import Seen
from tests.photos import cat_photos, chelsea, person, sources

pytestmark = on_both_databases


async def test_the_migrations_build_the_tables(app):
    async with app.database.reading() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []


async def test_a_running_app_sees_another_writers_cats(app, vision):
    assert (await app.naming.who("home", chelsea())).is_gallery_empty
    async with open_app(app.database.backend, vision) as other:
        await other.registry.register("home", "Chelsea", sources(chelsea(1)))
    assert (await app.naming.who("home", chelsea())).faces[0].decision.name == "Chelsea"


async def test_a_second_spelling_and_a_second_copy_add_no_cat(app):
    await app.registry.register("home", "Zoë", sources(chelsea()))
    result = await app.registry.register("home", " ZOE\u0308 ", sources(chelsea(), chelsea(1)))
    assert (result.name, result.added, result.photos) == ("Zoë", 1, 2)


async def test_the_limits_refuse_only_what_is_past_them(app, monkeypatch):
    monkeypatch.setattr(limits, "PHOTOS_OF_CAT", 1)
    monkeypatch.setattr(limits, "CATS_IN_GALLERY", 1)
    result = await app.registry.register("home", "Chelsea", sources(chelsea(), chelsea(1)))
    assert result.photos == 1
    assert isinstance(result.outcomes[1], CatFullError)
    with pytest.raises(GalleryFullError):
        await app.registry.register("home", "Mochi", sources(cat_photos("Mochi")[0]))


async def test_a_persons_face_is_never_stored(page, app):
    for text in ("", "/register Me", "/lookalike"):
        await page.one(text, [person()])
    assert (await rows_in(app, "pictures"), await rows_in(app, "vectors")) == (0, 0)


async def test_heads_that_were_only_asked_about_expire(page, app, pass_days):
    asked = await page.one(photos=[chelsea(1)])
    await page.one("/register Chelsea", [chelsea()])
    await pass_days(29)
    assert await rows_in(app, "pictures") == 2
    await pass_days(2)
    assert await rows_in(app, "pictures") == 1
    assert "expired" in (await page.press(asked, "Find look-alikes")).text
    assert "That is Chelsea" in (await page.one(photos=[chelsea(2)])).text


async def test_names_sort_and_match_alike_on_either_database(app):
    names = ["10", "9", "a b", "a%", "a_c", "ab", "Zoe", "Émile", "猫"]
    for head, name in zip(await kept_heads(app, "home", len(names)), names[::-1], strict=True):
        await app.corrections.claim("home", HOST, Claim(head, name))
    assert [cat.name for cat in await app.galleries.cats("home")] == names
    async with app.database.reading() as connection:
        for typed, found in (("%", ["a%"]), ("\\", []), ("É\0", ["Émile"])):
            assert (
                await names_containing(connection, "home", typed, archived=False, most=9) == found
            )


async def test_a_nul_character_and_the_largest_id_are_harmless(page):
    await page.one("/register T\0om")
    assert "Registered Tom" in (await page.one(photos=[chelsea()])).text
    assert "expired" in (await page.press(Seen("", buttons={"": 10**18 - 1}), "")).text
