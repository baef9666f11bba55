"""Conditions in which all cats look alike: a strange camera, and night."""

import numpy as np
import pytest
from hypothesis import given, strategies

from benchmarks.cameras import night
from core.entities import Verdict
from core.recognition.caution import pair_distances
from core.recognition.flaws import Flaw
from core.recognition.vote import Caveat, Roster
from models.manifest import Rules
from models.metric import Metric, unit
from tests.command import saved, whichcat
from tests.photos import CATS, cat_photos, chelsea, encoded, opened, sources

CARELESS = Rules(match=(0.9, 0.9, 0.9), near_miss=1, same_pair=1, different_pair=1.2)
CAREFUL = CARELESS.model_copy(update={"caution": 1.5, "usual_excess": (0.05,) * 3})
PLAIN = Metric(np.zeros((0, 16)))
seeds = strategies.integers(0, 1000)


def through_a_camera(vectors, strength):
    return PLAIN.place(unit(vectors + strength * np.eye(16)[-1]))


def roster_of(heads, rules):
    return Roster({str(row): heads[[row]] for row in range(len(heads))}, rules)


def test_a_camera_that_makes_cats_alike_lends_a_stranger_no_name():
    heads = through_a_camera(np.eye(16)[:11], 1.3)
    stranger = through_a_camera(unit(np.eye(16)[[10]] + 0.3 * np.eye(16)[0]), 1.3)
    assert roster_of(heads[:10], CARELESS).decide_each(stranger)[0].name == "0"
    held_back, known = (
        roster_of(heads[:10], CAREFUL.model_copy(update={"caution": 1})).decide_each(head)[0]
        for head in (stranger, heads[:1])
    )
    assert (held_back.verdict, held_back.caveat) == (Verdict.UNSURE, Caveat.ALIKE)
    assert known.name == "0"


def test_unrelated_cats_need_no_caution():
    heads = through_a_camera(np.eye(16)[:10], 0)
    careless, careful = (roster_of(heads, rules) for rules in (CARELESS, CAREFUL))
    assert careful.decide_each(heads) == careless.decide_each(heads)


@given(seeds, strategies.integers(1, 12), strategies.floats(0, 8))
def test_caution_only_withholds_names_and_keeps_the_order(seed, cats, strength):
    heads = through_a_camera(np.random.default_rng(seed).normal(size=(30, 16)), strength)
    careless, careful = (
        roster_of(heads[:cats], rules).decide_each(heads) for rules in (CARELESS, CAREFUL)
    )
    for before, after in zip(careless, careful, strict=True):
        assert after.name in {None, before.name}
        assert not before.name or after.suggested[0].name == before.name
        assert [cat.name for cat in after.candidates] == [cat.name for cat in before.candidates]


def test_a_pair_unlike_the_whole_background_gains_nothing_by_that():
    metric, axes = Metric(np.eye(16)[:1]), np.eye(16, dtype=np.float32)
    rules = CAREFUL.model_copy(update={"usual_excess": (-0.7,) * 3})
    usual, strange = (metric.place(unit(axes[common] + axes[2:4])) for common in (0, 1))
    assert strange.distances(strange)[0, 1] < usual.distances(usual)[0, 1] - 0.4
    assert pair_distances(usual, usual, rules) == pytest.approx(usual.distances(usual))
    assert pair_distances(strange, strange, rules)[0, 1] > strange.distances(strange)[0, 1] + 0.4


@given(seeds)
def test_a_move_along_the_nuisance_directions_changes_no_distance(seed):
    random = np.random.default_rng(seed)
    nuisance, vectors = random.normal(size=(3, 16)), unit(random.normal(size=(5, 16)))
    metric = Metric(random.normal(size=(40, 16)), nuisance)
    points = metric.place(vectors)
    for same in (unit(vectors + random.normal(size=(5, 3)) @ nuisance), points.vectors):
        assert metric.place(same).distances(points) == pytest.approx(
            points.distances(points), abs=1e-3
        )


def at_night(file):
    return encoded(night(opened(file).convert("RGB")))


@pytest.mark.parametrize("favoured", CATS)
async def test_a_cat_with_night_photos_does_not_take_the_others_night_photos(app, favoured):
    for name in CATS:
        photos = cat_photos(name)[:3]
        photos += map(at_night, photos[:]) if name == favoured else []
        await app.registry.register("home", name, sources(*photos), force=True)
    for name in CATS:
        for photo in cat_photos(name)[3:6]:
            for face in (await app.naming.who("home", at_night(photo))).faces:
                assert face.decision.name in {None, name}


async def test_the_chat_says_that_night_is_why_there_is_no_name(door, force):
    await door.one("/register Tom", [chelsea(3)])
    await force("unknown")
    assert "as at night" in (await door.one(photos=[at_night(chelsea())])).text
    assert "as at night" not in (await door.one(photos=[chelsea()])).text


def test_the_command_says_that_night_is_why_there_is_no_name():
    whichcat("register", "Mochi", saved("mochi.jpg", cat_photos("Mochi")[0]))
    photo = saved("night.jpg", at_night(chelsea()))
    assert "daylight helps" in whichcat("who", photo).out
    assert whichcat("who", photo, "--json").lines[0]["faces"][0]["reason"] == Flaw.COLOURLESS
