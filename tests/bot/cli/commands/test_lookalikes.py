import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.command import saved, whichcat
from tests.photos import chelsea, dog, no_head


def test_lookalikes_come_from_a_catalogue_closest_first():
    saved("pets/Chelsea_1.jpg", chelsea())
    saved("pets/Rex/IMG_0001.jpg", dog())
    saved("pets/lunch.jpg", no_head())
    query = saved("me.jpg", chelsea(2))
    assert "catalog add" in whichcat("lookalike", query).err
    (change,) = whichcat("catalog", "add", "pets", "--json").lines
    assert (change["added"], change["skipped"]) == (2, [str(Path("pets/lunch.jpg"))])

    (line,) = whichcat("lookalike", query, "--json").lines
    first, second = line["pets"]
    assert (first["name"], second["name"], second["species"]) == ("Chelsea", "Rex", "dog")
    assert first["id"].endswith("Chelsea_1.jpg")
    assert 0 <= first["distance"] < second["distance"]

    shutil.rmtree("pets/Rex")
    (change,) = whichcat("catalog", "add", "pets", "--json").lines
    assert (change["added"], change["unchanged"], change["removed"]) == (0, 1, 1)
    assert len(whichcat("lookalike", query, "--json").lines[0]["pets"]) == 1


def test_a_sheet_gives_the_details_and_can_be_edited_later():
    query = saved("pets/IMG_1.jpg", chelsea())
    saved("pets/pets.csv", b"file,name,breed,link\nIMG_1.jpg,Tom,Tabby,example.org/tom\nx.jpg,X,,")
    assert "line 3: no photo matches 'x.jpg'" in whichcat("catalog", "add", "pets").err
    assert "1. Tom (cat, Tabby)\n  https://example.org/tom" in whichcat("lookalike", query).out

    saved("pets/pets.csv", b"file,name\nIMG_1.jpg,Tommy")
    assert whichcat("catalog", "add", "pets", "--json").lines[0]["unchanged"] == 1
    saved("pets/pets.csv", b'file,name\nIMG_1.jpg,"Thomas')
    assert whichcat("catalog", "add", "pets").status == 1
    assert "1. Tommy (cat)" in whichcat("lookalike", query).out
    assert not whichcat("lookalike", query, "--only", "dogs", "--json").lines[0]["pets"]


def test_a_damaged_or_emptied_folder_costs_no_pet():
    saved("pets/Tom.jpg", chelsea())
    whichcat("catalog", "add", "pets")
    saved("pets/Tom.jpg", chelsea()[:4000])
    ran = whichcat("catalog", "add", "pets")
    assert (ran.status, "damaged" in ran.out) == (1, True)
    saved("pets/Tom.jpg", no_head())
    assert "nothing was changed" in whichcat("catalog", "add", "pets").out
    Path("pets/Tom.jpg").unlink()
    assert "has no photos" in whichcat("catalog", "add", "pets").err
    assert whichcat("catalog", "list", "--json").lines[0]["pets"] == 1


def test_removing_a_catalogue_deletes_all_that_came_from_it():
    for folder in ("kept", "gone"):
        saved(f"{folder}/Tom.jpg", chelsea())
        whichcat("catalog", "add", folder)
    shutil.rmtree("gone")
    assert "with 1 pet" in whichcat("catalog", "remove", "gone/").out
    assert "There is no catalogue gone" in whichcat("catalog", "remove", "gone").err
    (line,) = whichcat("catalog", "list", "--json").lines
    assert line["catalog"] == Path("kept").resolve().as_posix()
    with closing(sqlite3.connect("whichcat.sqlite3")) as database:
        for table in ("pets", "pictures", "vectors"):
            assert database.execute(f"SELECT count(*) FROM {table}").fetchone() == (1,)


def test_a_skipped_file_cannot_send_codes_to_the_terminal():
    saved("pets/Chelsea.jpg", chelsea())
    saved("pets/lunch\x1b[2J.jpg", no_head())
    assert r"lunch\x1b[2J.jpg: Skipped." in whichcat("catalog", "add", "pets").out
