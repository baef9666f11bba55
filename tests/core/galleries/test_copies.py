import pytest
from PIL import ImageOps

from core.galleries.registration import Added, AlreadyThere
from tests.photos import cat_photos, chelsea, encoded, opened, sources


@pytest.mark.parametrize(("scale", "quality"), [(1, 70), (0.7, 80), (2, 87)])
async def test_a_photo_that_a_chat_app_recompressed_is_stored_once(app, scale, quality):
    await app.registry.register("home", "Tom", sources(chelsea()))
    copy = encoded(ImageOps.scale(opened(chelsea()), scale), quality=quality)
    again = await app.registry.register("home", "Tom", sources(copy, chelsea(1)))
    assert again.outcomes == [AlreadyThere(), Added()]


async def test_other_photos_of_a_cat_are_no_copies_however_close_their_vectors(app, monkeypatch):
    monkeypatch.setattr(
        app.vision, "rules", app.vision.rules.model_copy(update={"possible_copy": 2})
    )
    for photo in cat_photos("Mochi"):
        added = await app.registry.register("home", "Mochi", sources(photo), force=True)
        assert added.outcomes == [Added()]
