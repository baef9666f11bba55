import shutil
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
