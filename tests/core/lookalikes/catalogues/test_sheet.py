import csv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from core import limits
from core.errors import SetupError
from core.lookalikes.catalogues.folder import name_from_path
from core.lookalikes.catalogues.sheet import rows_for
from core.lookalikes.catalogues.source import tidy_details, web_link

PHOTOS = ["Zoë_1.jpg", "Rex/IMG_1.jpg", "Rex/IMG_2.jpg", "Kit/IMG_1.jpg"]
NAMES = {photo: name_from_path(Path(photo)) for photo in PHOTOS}


def read(content, warn=pytest.fail):
    Path("Pets.CSV").write_bytes(content.encode() if isinstance(content, str) else content)
    return rows_for(Path(), NAMES, warn)


@pytest.mark.parametrize(
    "text",
    [
        'file,name,breed\nZoë_1.jpg,Zoë,"Tabby, mixed"\n',
        "\ufeffFile;Name;Breed;;\r\nZoë_1.jpg;Zoë;Tabby, mixed;;\r\n;;;;\r\n",
        "sep=;\rPhoto;Pet name;Breed\rZOE\u0308_1.JPG ; Zoë ;Tabby, mixed",
        "Our pets, May\n\n\tBreed\tAge\tName\tFile name\n\tTabby, mixed\t3\tZoë\tZoë_1\n",
        'name,breed,link\nZoë,"Tabby, mixed",N/A\nname,breed,link\n',
        'file,name,breed\nC:\\pets\\Zoë_1.jpg, Zoë, "Tabby, mixed"\n',
    ],
)
def test_sheets_as_spreadsheets_save_them(text):
    assert read(text) == {"Zoë_1.jpg": {"name": "Zoë", "breed": "Tabby, mixed"}}


@pytest.mark.parametrize("text", ["name,breed\nrex,Pug", "file,breed\nRex/,Pug"])
def test_one_row_describes_a_whole_subfolder(text):
    assert read(text).keys() == {"Rex/IMG_1.jpg", "Rex/IMG_2.jpg"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "needs a row of headings"),
        ("Zoë_1.jpg,Zoë", "needs a row of headings"),
        ("file,name\nZoë_1.jpg,Zoë".encode("cp1252"), "CSV UTF-8"),
        ("file,photo,name\n", "line 1: two columns give the file"),
        ("file,name\nIMG_1.jpg,Rex", "line 2: 'IMG_1.jpg' could be"),
        ("name,breed\nRex,Pug\nRex,Boxer", "line 3: line 2 describes"),
        ("name,breed\nRex,Pug, mixed", "line 2: more cells than headings"),
        ('name,breed\nRex,"Pug\nKit,Tabby', "Check the quotes"),
    ],
)
def test_an_unclear_sheet_is_refused_with_its_cause(content, words):
    with pytest.raises(SetupError, match=words):
        read(content)


def test_what_is_left_out_is_reported():
    warnings = []
    read("name,link\nRex,ask us\nTom,", warnings.append)
    assert "line 2: 'ask us' is not a web address" in warnings[0]
    assert "line 3: no photo matches 'Tom'" in warnings[1]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ab ,;\t\"'\n猫"), st.sampled_from(",;\t"), st.sampled_from([0, csv.QUOTE_ALL]))
def test_any_cell_is_read_as_it_was_written(middle, delimiter, quoting):
    with Path("pets.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("file", "name"), ("Kit", f"<{middle}>")]
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert rows_for(Path(), NAMES, pytest.fail) == {"Kit/IMG_1.jpg": {"name": f"<{middle}>"}}


@given(st.text(max_size=200))
def test_any_text_becomes_one_short_line(text):
    (line,) = tidy_details(text).name.splitlines()
    assert 0 < len(line) <= limits.NAME_CHARACTERS


@pytest.mark.parametrize("typed", ["http://", "javascript:alert(1)", "a@b.org", "ftp://a.org", "x"])
def test_only_web_addresses_are_links(typed):
    assert web_link(typed) is None
