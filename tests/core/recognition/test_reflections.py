import numpy as np
import pytest
from hypothesis import given, strategies
from PIL import Image

from core.galleries.registration import Added
from core.permissions import Actor
from core.recognition.reflections import without_reflections
from core.recognition.vote import Roster
from models.manifest import Rules
from models.metric import Metric, unit
from tests.command import saved, whichcat
from tests.photos import cat_photos, chelsea, mirrored, side_by_side, sources

RULES = Rules(match=(0.5,) * 3, near_miss=0.7, same_pair=0.5, different_pair=1, reflection=0.8)
PLAIN = Metric(np.zeros((0, 3)))
SYMMETRIC = [Image.new("RGB", (9, 9))] * 8


async def test_a_reflection_is_neither_a_stranger_nor_a_second_sighting(app):
    await app.registry.register("home", "Chelsea", sources(chelsea(), chelsea(2), chelsea(3)))
    answer = await app.naming.who("home", mirrored(chelsea(1)))
    (seen,) = await app.sightings.record("home", answer, "someone")
    assert (seen.face.decision.name, answer.reflections) == ("Chelsea", 1)


async def test_an_unknown_cat_in_a_mirror_is_one_stranger(door):
    text = (await door.one(photos=[mirrored(chelsea())])).text
    assert text.count("I don't know this cat.") == 1
    assert "reflection" in text


def test_the_command_counts_a_reflection_and_lists_it_not():
    photo = saved("mirror.jpg", mirrored(chelsea()))
    (line,) = whichcat("who", photo, "--json").lines
    assert (len(line["faces"]), line["reflections"]) == (1, 1)
    assert "reflection" in whichcat("who", photo).out


async def test_registering_does_not_ask_whether_the_cat_or_its_reflection_is_meant(app):
    person = Actor("someone", is_admin=False)
    result = await app.registry.register("home", "Tom", sources(mirrored(chelsea())), actor=person)
    assert result.outcomes == [Added()]


@pytest.mark.parametrize("row", range(3))
async def test_two_cats_of_one_cattery_are_both_reported(app, row):
    pair = side_by_side(cat_photos("Luna")[row], cat_photos("Pixel")[row])
    answer = await app.naming.who("home", pair)
    assert (len(answer.faces), answer.reflections) == (2, 0)


async def test_a_double_that_is_not_reversed_is_another_cat(app):
    answer = await app.naming.who("home", side_by_side(chelsea(), chelsea()))
    assert (len(answer.faces), answer.reflections) == (2, 0)


def test_twins_whom_the_gallery_tells_apart_are_no_reflection():
    twins = PLAIN.place(unit(np.array([[1, 0.1, 0], [1, -0.1, 0]])))
    assert without_reflections(twins, SYMMETRIC, Roster({}, RULES), RULES) == [0]
    both = Roster({"Castor": twins[:1], "Pollux": twins[1:]}, RULES)
    assert without_reflections(twins, SYMMETRIC, both, RULES) == [0, 1]


@given(strategies.integers(0, 1000), strategies.integers(1, 8))
def test_a_head_is_left_out_only_for_a_more_prominent_one_that_stays(seed, heads):
    vectors = unit(np.random.default_rng(seed).normal(size=(heads, 3)))
    kept = without_reflections(PLAIN.place(vectors), SYMMETRIC, Roster({}, RULES), RULES)
    for row in range(heads):
        earlier = vectors[[other for other in kept if other < row]]
        is_close = (np.linalg.norm(earlier - vectors[row], axis=1) <= RULES.reflection).any()
        assert (row in kept) != is_close
