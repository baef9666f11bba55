"""Careful registration, and the reasons given for not naming a cat."""

import numpy as np
import pytest
from PIL import ImageEnhance, ImageFilter, ImageOps

from benchmarks.cameras import night
from core.galleries.registration import Added, Doubted
from core.permissions import Actor
from core.recognition.doubts import Judge, LikeAnotherCat, NewHead, SeveralCats, UnlikeItsCat
from core.recognition.flaws import Flaw
from core.recognition.vote import Roster
from models.metric import Metric, Points, unit
from tests.command import saved, whichcat
from tests.photos import (
    cat_photos,
    chelsea,
    chelsea_image,
    encoded,
    opened,
    shared,
    side_by_side,
    sources,
)


def tiny():
    return encoded(ImageOps.expand(ImageOps.scale(chelsea_image(), 0.09), 40, "tan"))


def blurred():
    return encoded(chelsea_image().filter(ImageFilter.GaussianBlur(9)))


def dark():
    return encoded(ImageEnhance.Brightness(chelsea_image()).enhance(0.3))


async def doubts(app, name, *photos, **options):
    result = await app.registry.register("home", name, sources(*photos), **options)
    assert all(isinstance(outcome, Added | Doubted) for outcome in result.outcomes)
    return [getattr(outcome, "doubt", None) for outcome in result.outcomes]


async def test_a_tiny_or_blurred_head_is_questioned(app):
    assert await doubts(app, "Chelsea", tiny(), blurred(), chelsea()) == [
        Flaw.TOO_SMALL,
        Flaw.BLURRED,
        None,
    ]


@pytest.mark.parametrize("position", range(4))
async def test_a_stray_is_questioned_wherever_it_stands(app, position):
    photos = cat_photos("Mochi")[:3]
    photos.insert(position, chelsea())
    assert await doubts(app, "Mochi", *photos) == [
        UnlikeItsCat() if row == position else None for row in range(4)
    ]


async def test_an_album_of_another_cat_does_not_vouch_for_itself(app):
    await doubts(app, "Mochi", *cat_photos("Mochi")[:3])
    assert await doubts(app, "Mochi", chelsea(), chelsea(1)) == [UnlikeItsCat()] * 2


@pytest.mark.parametrize("camera", [lambda photo: photo, night])
async def test_a_silver_cats_album_is_not_stored_as_the_ginger_cat(app, camera):
    ginger, silver = (
        [opened(path.read_bytes()) for path in sorted(shared(folder).iterdir())]
        for folder in ("data/identity/test-instagram/cat-02", "data/identity/test-instagram/cat-03")
    )
    await doubts(app, "Ginger", *map(encoded, ginger[:3]))
    wrong, right = ([encoded(camera(photo)) for photo in cat[3:6]] for cat in (silver, ginger))
    assert await doubts(app, "Ginger", *wrong) == [UnlikeItsCat()] * 3
    assert await doubts(app, "Ginger", *right) == [None] * 3


@pytest.mark.parametrize("seed", range(5))
def test_an_album_is_questioned_whose_photos_would_each_just_pass(vision, seed):
    rules, random = vision.rules, np.random.default_rng(seed)
    metric = Metric(np.zeros((0, 256)))
    own, aside, *noise = np.linalg.qr(random.normal(size=(256, 8)))[0].T.astype(np.float32)
    angle = 2 * np.arcsin((rules.near_miss + rules.stray) / 4)
    other = np.cos(angle) * own + np.sin(angle) * aside
    stored = [unit(own + 0.4 * each) for each in noise[:3]]
    album = [[NewHead(b"", unit(other + 0.4 * each), None)] for each in noise[3:]]
    found = Judge("Tom", stored, Roster({}, rules), metric, rules).judge(album, can_ask=True)
    assert [judgement.doubt for judgement in found] == [UnlikeItsCat()] * 3


async def test_a_known_cat_under_a_new_name_is_questioned(app):
    await doubts(app, "Mochi", *cat_photos("Mochi")[:3])
    assert await doubts(app, "Moshi", cat_photos("Mochi")[3]) == [LikeAnotherCat("Mochi")]


async def test_a_forced_stray_lends_no_name(app):
    await doubts(app, "Mochi", *cat_photos("Mochi")[:2], chelsea(), force=True)
    (face,) = (await app.naming.who("home", chelsea(1))).faces
    assert (face.decision.verdict, face.decision.candidates[0].anchors) == ("unknown", 2)


async def test_of_several_cats_a_person_is_asked_and_the_command_takes_the_one_that_fits(app):
    pair = side_by_side(chelsea(), cat_photos("Mochi")[2])
    assert await doubts(app, "Mochi", pair) == [SeveralCats()]
    await doubts(app, "Mochi", *cat_photos("Mochi")[:2])
    assert await doubts(app, "Mochi", pair, actor=Actor("someone", is_admin=False)) == [
        SeveralCats()
    ]
    assert await doubts(app, "Mochi", pair) == [None]
    assert (await app.naming.who("home", cat_photos("Mochi")[3])).faces[0].decision.votes == 3


def test_each_photo_of_a_large_folder_costs_the_same_and_its_stray_is_found(vision, monkeypatch):
    own, other = vision.metric.background[:2]
    measure, sizes = Points.distances, []

    def counting(points, others):
        sizes.append(len(points) * len(others))
        return measure(points, others)

    def pairs_compared(photos):
        vectors = unit(own + np.random.default_rng(0).normal(0, 0.02, (photos, len(own))))
        heads = [[NewHead(b"", vector, None)] for vector in [*vectors[1:], other]]
        judge = Judge("Tom", [], Roster({}, vision.rules), vision.metric, vision.rules)
        sizes.clear()
        found = [judgement.doubt for judgement in judge.judge(heads, can_ask=False)]
        assert found == [None] * (photos - 1) + [UnlikeItsCat()]
        return sum(sizes)

    monkeypatch.setattr(Points, "distances", counting)
    assert pairs_compared(2000) < 2.2 * pairs_compared(1000)


def test_the_command_lists_its_doubts_and_stores_them_with_force():
    photo = saved("a.jpg", blurred())
    (refused,) = whichcat("register", "Chelsea", photo, "--json").lines
    assert (refused["added"], "blurred" in refused["skipped"][0]["reason"]) == (0, True)
    assert whichcat("register", "Chelsea", photo, "--json", "--force").lines[0]["added"] == 1


@pytest.mark.parametrize(
    ("photo", "words"), [(tiny, "too small"), (blurred, "blurred"), (dark, "too dark")]
)
async def test_a_cat_that_is_not_named_gets_the_photos_flaw(door, photo, words):
    assert words in (await door.one(photos=[photo()])).text
    assert words not in (await door.one(photos=[chelsea()])).text
