from hypothesis import given, strategies

from bot.chat.handlers import cats as cats_page
from bot.chat.platforms import split_text, utf16_length
from tests.photos import cat_photos


@given(strategies.lists(strategies.text("a🐈", min_size=1, max_size=10), min_size=1))
def test_long_text_is_split_between_lines_and_loses_nothing(lines):
    parts = split_text("\n".join(lines), 25)
    assert "\n".join(parts).split("\n") == lines
    assert max(map(utf16_length, parts)) <= 25


async def test_a_long_list_of_cats_is_paged(page, monkeypatch):
    monkeypatch.setattr(cats_page, "CATS_A_PAGE", 1)
    for name in ("Mochi", "Luna"):
        await page.one(f"/register {name}", cat_photos(name)[:1])
    first = await page.one("/cats")
    second = await page.press(first, "Next page")
    assert ("Luna" in first.text, "Mochi" in first.text) == (True, False)
    assert "Mochi" in second.text
    assert list(second.buttons) == ["Mochi", "Previous page"]
