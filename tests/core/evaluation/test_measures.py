import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies

from core.evaluation.household import Plan, household_test
from core.evaluation.pairs import Pairs, PairScores
from core.evaluation.samples import Samples
from core.retraining.thresholds import Validation, fit_rules
from models.manifest import Rules
from models.metric import Metric, unit
from tests.command import saved, whichcat
from tests.photos import CATS, cat_photos

RULES = Rules(match=(0.3, 0.4, 0.5), near_miss=0.7, same_pair=0.6, different_pair=1.2)
PLAIN = Metric(np.zeros((0, 8)))


def samples_of(vectors, cats, has_head=None):
    has_head = np.ones(len(cats), bool) if has_head is None else has_head
    return Samples([Path()] * len(cats), np.array(cats, str), has_head, PLAIN.place(unit(vectors)))


def clusters(cats, photos, seed, spread=0.5):
    random = np.random.default_rng(seed)
    labels = np.repeat(range(cats), photos)
    return samples_of(
        random.normal(size=(cats, 8))[labels] + random.normal(0, spread, (len(labels), 8)), labels
    )


def test_a_head_not_found_is_a_miss():
    cats = np.repeat(range(4), 10)
    samples = samples_of(np.eye(8)[cats], cats, np.arange(40) % 10 > 0)
    scores = household_test(
        samples, PLAIN, RULES.model_copy(update={"near_copy": 0}), Plan(cats=2, draws=400)
    )
    assert scores.named_right == scores.closest_first == pytest.approx(0.9, abs=0.01)
    assert (scores.named_wrong, scores.strangers_named, scores.strangers_unknown) == (0, 0, 1)


def test_a_stranger_who_is_a_double_is_named():
    doubles = samples_of(np.ones((8, 8)), np.repeat(range(2), 4))
    assert household_test(doubles, PLAIN, RULES, Plan(draws=5)).strangers_named == 1


@given(strategies.integers(0, 1000))
def test_pair_scores_equal_their_definitions(seed):
    samples = clusters(3, 3, seed)
    distance, cats = samples.points.distances(samples.points), samples.cats
    couples = list(itertools.permutations(range(9), 2))
    same, different = (
        np.array([distance[a, b] for a, b in couples if (cats[a] == cats[b]) == kind])
        for kind in (True, False)
    )
    gaps = [
        distance[a, n] - distance[a, p]
        for a, p, n in itertools.permutations(range(9), 3)
        if cats[a] == cats[p] != cats[n]
    ]
    scores = PairScores.of(Pairs.of(samples, RULES), RULES)
    assert scores.triplet_accuracy == pytest.approx(np.mean(np.array(gaps) > 0.2))
    assert scores.same_pairs_right == pytest.approx(np.mean(same <= 0.6))
    assert scores.different_pairs_right == pytest.approx(np.mean(different > 1.2))
    assert scores.auc == pytest.approx(np.mean(same[:, None] < different))
    errors = [max(np.mean(same > limit), np.mean(different <= limit)) for limit in distance.ravel()]
    assert scores.equal_error_rate == pytest.approx(min(errors))


def fitted(ordinary, *harder):
    same = (ordinary.points.vectors,) * 2
    return fit_rules(Validation(ordinary, ordinary, harder, same, same), PLAIN, RULES)


def test_thresholds_set_on_some_cats_hold_for_others():
    rules = fitted(clusters(80, 5, seed=0, spread=0.2))
    assert rules.match[0] < rules.match[1] < rules.match[2] < rules.near_miss
    others = clusters(80, 5, seed=1, spread=0.2)
    assert 0.005 < household_test(others, PLAIN, rules, Plan(draws=40)).strangers_named < 0.05


def test_thresholds_hold_for_a_camera_under_which_all_cats_look_alike():
    ordinary, others = (clusters(40, 5, seed, spread=0.2) for seed in (0, 1))
    hard = samples_of(others.points.vectors + np.eye(8)[0], others.cats)
    careless, careful = (
        household_test(hard, PLAIN, rules, Plan())
        for rules in (fitted(ordinary).model_copy(update={"caution": 0}), fitted(ordinary, hard))
    )
    assert careless.strangers_named > 0.05
    assert careful.strangers_named < 0.03
    assert careful.named_wrong < 0.01


def test_cats_with_photos_in_the_asked_condition_are_named_in_it():
    cats = np.repeat(range(4), 10)
    day, night = (samples_of(np.eye(8)[cats + shift], cats) for shift in (0, 4))
    rules = RULES.model_copy(update={"match": (1, 1, 1), "near_miss": 1, "anchor_pull": 1})
    plan = Plan(cats=2, draws=20, asked=night)
    assert household_test(day, PLAIN, rules, plan).named_right == 0
    mixed = household_test(day, PLAIN, rules, replace(plan, is_mixed=True))
    assert mixed.named_right == pytest.approx(4 / (4 + 7))


def test_eval_measures_a_folder_and_writes_a_report():
    for name in CATS:
        for index, photo in enumerate(cat_photos(name)[:5]):
            saved(f"cats/<{name}>/{index}.webp", photo)
    (figures,) = whichcat("eval", "cats", "--json", "--draws", 20, "--report", "report.html").lines
    assert (figures["cats"], figures["cats_registered"]) == (3, 2)
    assert figures["closest_first"] > 0.95
    assert figures["auc"] > 0.95
    page = Path("report.html").read_text()
    assert page.count("<svg") == 2
    assert page.count("<img") >= 10
    assert "&lt;Mochi&gt;" in page
    assert "<Mochi>" not in page


def test_eval_refuses_too_few_photos():
    saved("cats/Tom/1.jpg", b"never read")
    ran = whichcat("eval", "cats")
    assert (ran.status, "needs two cats" in ran.err) == (1, True)
