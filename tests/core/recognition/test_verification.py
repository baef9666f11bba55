import pytest

from tests.command import saved, whichcat
from tests.photos import cat_photos, chelsea, no_head


def test_verify_gives_each_of_its_answers():
    mochi, again = (saved(f"{row}.webp", cat_photos("Mochi")[row]) for row in (0, 3))
    other, empty = saved("other.jpg", chelsea()), saved("empty.jpg", no_head())
    same, different, unsure = (
        whichcat("verify", mochi, photo, "--json").lines[0] for photo in (again, other, empty)
    )
    assert (same["verdict"], different["verdict"]) == ("same", "different")
    assert 0 <= same["distance"] < different["distance"]
    assert unsure == {"verdict": "unsure", "distance": None}


def test_verify_names_a_file_that_it_cannot_read():
    ran = whichcat("verify", saved("a.jpg", chelsea()), "missing.jpg", "--json")
    assert (ran.status, [line["photo"] for line in ran.lines]) == (1, ["missing.jpg"])


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (lambda: [chelsea(2)], "the same cat"),
        (lambda: cat_photos("Mochi")[:1], "different cats"),
        (lambda: [no_head()], "Photo 2: I can't find a face"),
        (list, "two photos"),
    ],
)
async def test_same_in_chat(door, second, words):
    assert words in (await door.one("/same", [chelsea(), *second()])).text
