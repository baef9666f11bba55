import numpy as np
import pytest
from hypothesis import given, strategies

from core.entities import Verdict
from core.recognition.anchors import anchors_of_each, choose_anchors
from core.recognition.vote import Caveat, Roster
from models.manifest import Rules
from models.metric import Metric, unit

RULES = Rules(
    match=(0.3, 0.4, 0.5),
    near_miss=0.7,
    near_tie=0.1,
    near_copy=0.01,
    same_pair=0.5,
    different_pair=1,
)
PLAIN = Metric(np.zeros((0, 2)))


def at(*angles):
    """Points on a circle, where a small difference of angle is nearly the distance."""
    return PLAIN.place(np.array([[np.cos(angle), np.sin(angle)] for angle in angles], np.float32))


def decide(cats, *heads, rules=RULES):
    return Roster({name: at(*angles) for name, angles in cats.items()}, rules).decide_together(
        at(*heads)
    )


@pytest.mark.parametrize(
    ("anchors", "verdict", "votes"),
    [
        ((0.1, 0.2, 0.3), Verdict.MATCH, 3),
        ((0.1, 0.45, 2), Verdict.MATCH, 2),
        ((0.1, 0.6, 2), Verdict.UNSURE, 1),
        ((0.0, 1, 2), Verdict.UNKNOWN, 1),
        ((0.1, 0.35), Verdict.MATCH, 2),
        ((0.1, 0.45), Verdict.UNSURE, 1),
        ((0.25,), Verdict.MATCH, 1),
        ((0.35,), Verdict.UNSURE, 0),
    ],
)
def test_two_of_three_or_all_of_fewer_under_a_stricter_threshold(anchors, verdict, votes):
    (decision,) = decide({"Mochi": anchors}, 0)
    assert (decision.verdict, decision.votes) == (verdict, votes)
    assert decision.name == ("Mochi" if verdict is Verdict.MATCH else None)


def test_an_empty_gallery_knows_no_one():
    (decision,) = decide({}, 0)
    assert (decision.verdict, decision.candidates) == (Verdict.UNKNOWN, ())


def test_a_near_tie_is_unsure_between_both():
    (decision,) = decide({"Mochi": (0.2,) * 3, "Luna": (-0.25,) * 3}, 0)
    assert decision.verdict is Verdict.UNSURE
    assert [candidate.name for candidate in decision.suggested] == ["Mochi", "Luna"]


def test_a_tie_is_settled_by_the_other_cat_in_the_photo():
    decisions = decide({"Mochi": (0.2,) * 3, "Luna": (-0.25,) * 3}, 0, 0.3)
    assert [decision.name for decision in decisions] == ["Luna", "Mochi"]


def test_a_cat_and_its_mirror_image_do_not_become_two_cats():
    decisions = decide({"Mochi": (0,) * 3, "Luna": (0.4,) * 3}, 0.02, 0.01)
    assert [decision.name for decision in decisions] == [None, "Mochi"]
    assert (decisions[0].verdict, decisions[0].caveat) == (Verdict.UNSURE, Caveat.REPEATED)
    assert [candidate.name for candidate in decisions[0].suggested] == ["Mochi"]


def test_a_large_gallery_is_stricter():
    rules = RULES.model_copy(update={"tightening": 0.05})
    verdicts = [
        decide({"Mochi": (0.45,) * 3} | {str(n): (3,) * 3 for n in range(others)}, 0, rules=rules)[
            0
        ].verdict
        for others in (9, 39)
    ]
    assert verdicts == [Verdict.MATCH, Verdict.UNSURE]


angles = strategies.floats(-1, 1)


@given(
    strategies.dictionaries(
        strategies.sampled_from("abcdefgh"), strategies.lists(angles, min_size=1, max_size=3)
    ),
    strategies.lists(angles, min_size=1, max_size=6),
)
def test_every_head_is_answered_and_no_name_is_given_twice(cats, heads):
    decisions = decide(cats, *heads)
    names = [decision.name for decision in decisions if decision.name]
    assert len(decisions) == len(heads)
    assert len(names) == len(set(names))
    for decision in decisions:
        distances = [candidate.distance for candidate in decision.candidates]
        assert distances == sorted(distances)
        assert all(distance >= 0 for distance in distances)
        assert not decision.name or decision.votes >= min(2, len(cats[decision.name]))


def angles_of(points):
    return sorted(np.arctan2(points.vectors[:, 1], points.vectors[:, 0]))


def test_the_most_central_photos_are_the_anchors():
    anchors = choose_anchors(at(-0.9, -0.1, 0, 0.1, 0.8), PLAIN, RULES)
    assert angles_of(anchors) == pytest.approx([-0.1, 0, 0.1], abs=1e-5)


def test_copies_of_a_photo_are_one_anchor():
    assert angles_of(choose_anchors(at(0, 0.001, 0.002, 0.3), PLAIN, RULES)) == pytest.approx(
        [0, 0.3], abs=0.003
    )


def test_a_pair_in_a_crowd_is_further_apart_than_a_lonely_pair():
    metric = Metric(unit(at(*np.linspace(-0.2, 0.2, 40)).vectors))
    crowded, lonely = (metric.place(at(angle, angle + 0.1).vectors) for angle in (0, 2))
    assert crowded.distances(crowded)[0, 1] > 1 > lonely.distances(lonely)[0, 1]


CAREFUL = RULES.model_copy(update={"anchor_pull": 0.75, "stray": 0.8})


@given(strategies.permutations([0, 0.2, 0.4, 2]), strategies.booleans())
def test_a_stray_never_becomes_an_anchor_or_moves_one(photos, is_one_short):
    photos = [angle for angle in photos if angle or not is_one_short]
    assert all(
        0 <= angle <= 0.4 for angle in angles_of(choose_anchors(at(*photos), PLAIN, CAREFUL))
    )


def test_anchors_follow_a_kitten_as_it_grows():
    growing = np.linspace(0, 2, 40)
    roster = Roster({"Kitten": choose_anchors(at(*growing), PLAIN, CAREFUL)}, CAREFUL)
    assert [decision.name for decision in roster.decide_each(at(2, 0))] == ["Kitten", None]


def test_a_cat_with_many_photos_does_not_absorb_its_sibling():
    many = np.random.default_rng(0).uniform(-0.4, 0.4, 100)
    cats = {"Many": at(*many), "Few": at(0.35, 0.4, 0.45)}
    roster = Roster(
        {name: choose_anchors(photos, PLAIN, CAREFUL) for name, photos in cats.items()}, CAREFUL
    )
    assert [decision.name for decision in roster.decide_each(at(0.39, 0))] == ["Few", "Many"]


@given(strategies.lists(strategies.integers(1, 9), max_size=30))
def test_cats_get_the_same_anchors_together_as_alone(photos_of_each):
    random = np.random.default_rng(0)
    metric = Metric(random.normal(size=(40, 8)))
    cats = [unit(random.normal(size=(photos, 8))) for photos in photos_of_each]
    for cat, together in zip(cats, anchors_of_each(cats, metric, RULES), strict=True):
        alone = choose_anchors(metric.place(cat), metric, RULES)
        assert together.distances(alone) == pytest.approx(alone.distances(alone), abs=1e-4)
