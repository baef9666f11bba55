import unicodedata

import pytest
from hypothesis import given, strategies

from core.errors import NameTooLongError, NoNameError
from core.names import clean_name, name_key

names = strategies.text(strategies.characters(categories=["L", "N", "So"]), min_size=1, max_size=20)


@given(names, strategies.sampled_from(["NFC", "NFD", "NFKC", "NFKD"]))
def test_case_spaces_and_unicode_form_make_no_second_cat(name, form):
    assert (
        name_key(f" {unicodedata.normalize(form, name)}\n")
        == name_key(name)
        == name_key(name.lower())
    )


@given(names)
def test_cleaning_twice_changes_nothing(name):
    assert clean_name(clean_name(name)) == clean_name(name)


def test_phones_apostrophes_and_hidden_marks_make_no_second_cat():
    assert name_key("\u200eO\u2019Malley") == name_key("o'malley")


def test_accents_do_and_emoji_stay_whole():
    assert name_key("Zoë") != name_key("Zoe")
    assert clean_name("🐈\u200d⬛") == "🐈\u200d⬛"


@pytest.mark.parametrize(
    ("typed", "error"), [(" \u200b\n", NoNameError), ("x" * 65, NameTooLongError)]
)
def test_unusable_names(typed, error):
    with pytest.raises(error):
        clean_name(typed)
