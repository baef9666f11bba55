from dataclasses import astuple
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.entities import Details, Pet
from core.evaluation.lookalikes import closest_in_group, steadiness
from core.lookalikes import cards
from core.lookalikes.finder import Lookalike, choose
from core.lookalikes.shelves import PetIndex
from models.heads import Species
from tests.photos import chelsea, opened

SEEDS = st.integers(0, 10**6)


def points(seed, rows):
    return np.random.default_rng([seed, rows]).normal(size=(rows, 4)).astype(np.float32)


def pet(number, name):
    return Pet(f"1/{number}.jpg", Species.CAT, number, Details(name))


@given(SEEDS, st.integers(0, 80), st.integers(1, 100))
def test_a_search_is_the_start_of_the_whole_catalogue_sorted_by_distance(seed, size, most):
    vectors, query = points(seed, size).round(), points(seed, 1)[0].round()
    everything = sorted(zip(np.linalg.norm(vectors - query, axis=1), range(size), strict=True))
    assert PetIndex(np.arange(size), vectors).nearest(query, most) == everything[:most]


@given(SEEDS, st.integers(1, 6), st.integers(1, 8))
def test_each_face_gets_its_own_pet_while_there_are_enough(seed, faces, pets):
    distances = np.random.default_rng(seed).random((faces, 2 * pets))
    photos = [pet(number, f"Cat {number // 2}") for number in range(2 * pets)]
    choices = choose([list(map(Lookalike, photos, row)) for row in distances])
    assert len({each[0].details.name for each in choices}) == min(faces, pets)
    assert all(len({one.details for one in each}) == len(each) == pets for each in choices)
    face, photo = np.unravel_index(distances.argmin(), distances.shape)
    assert choices[face][0] == photos[photo]


def test_many_photos_under_one_name_are_different_pets():
    (pets,) = choose([[Lookalike(pet(number, "Beagle"), number) for number in range(30)]])
    assert len(pets) == 30


@given(SEEDS)
def test_the_figures_agree_with_their_definitions(seed):
    photos, pets, people = points(seed, 12), points(seed, 40), np.arange(12) % 5
    tops = np.linalg.norm(photos[:, None] - pets, axis=2).argsort()[:, :10]
    hits = {True: [], False: []}
    for one, other in permutations(range(12), 2):
        hits[bool(people[one] == people[other])].append(tops[one, 0] in tops[other])
    expected = np.mean(hits[True]), np.mean(hits[False]), np.bincount(tops[:, 0]).max() / 12
    assert astuple(steadiness(photos, people, pets)) == pytest.approx(expected)
    closest = np.linalg.norm(photos[:, None] - photos, axis=2).argsort()[:, 1]
    assert closest_in_group(photos, people) == np.mean(people[closest] == people)


@pytest.mark.parametrize(
    ("name", "drawn"),
    [("Zoë 🐈", "Zoe"), ("O\u2019Malley", "O'Malley"), ("猫", ""), ("Мурка 2", ""), ("<b>", "<b>")],
)
def test_a_card_draws_no_letter_that_its_font_lacks(name, drawn):
    assert cards.drawable(name) == drawn


def test_the_largest_group_fits_in_one_picture():
    entries = [cards.Entry(number, pet(number, "W" * 64), chelsea()) for number in range(1, 21)]
    assert max(opened(cards.pairs_card([opened(chelsea())] * 20, entries)).size) <= 2560
