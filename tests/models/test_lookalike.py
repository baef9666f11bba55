"""The shipped look-alike function, on real photos."""

import shutil

import numpy as np
import pytest

from core.evaluation.lookalikes import closest_in_group
from models.lookalike import LOOKALIKE, READOUT, LookalikeModel
from models.manifest import SHIPPED, BrokenModelError
from tests.photos import shared

LIGHTNESS, WARMTH, FLUFF = range(3)


@pytest.fixture(scope="module")
def vector(vision):
    model = LookalikeModel.beside(SHIPPED)

    def of(photo):
        sight = vision.look(photo.read_bytes())
        return model.vector(sight.portrait(sight.heads[0]), sight.heads[0].species)

    return of


def test_hair_and_not_skin_chooses_the_coat(vector):
    white_hair_dark_skin, black_hair_light_skin, long_blond, bald = (
        vector(shared(f"data/people/test/person-{number:03}/1.webp")) for number in (10, 12, 74, 19)
    )
    assert white_hair_dark_skin[LIGHTNESS] > 0 > black_hair_light_skin[LIGHTNESS]
    assert long_blond[WARMTH] > 0 > white_hair_dark_skin[WARMTH]
    assert long_blond[FLUFF] > 0 > bald[FLUFF]


def test_a_pet_finds_its_breed(vector):
    breeds = ("Bombay", "Persian", "Sphynx", "Siamese", "pug", "havanese")
    faces = shared("data/faces/images/test")
    photos = [photo for breed in breeds for photo in sorted(faces.glob(f"oxford_{breed}_*"))[:3]]
    assert closest_in_group(np.stack(list(map(vector, photos))), np.repeat(breeds, 3)) >= 0.8


def test_a_naming_model_alone_leaves_the_function_as_it_is(tmp_path):
    assert LookalikeModel.beside(tmp_path).id == LookalikeModel.beside(SHIPPED).id


def test_a_damaged_function_is_refused(tmp_path):
    shutil.copytree(SHIPPED / LOOKALIKE, tmp_path / LOOKALIKE)
    (tmp_path / LOOKALIKE / READOUT).write_bytes(b"cut short")
    with pytest.raises(BrokenModelError, match="do not match"):
        LookalikeModel.beside(tmp_path)
