import math

import pytest
from PIL import Image, ImageOps

from core.recognition.vision import Vision
from models.heads import Box, Species
from tests.photos import chelsea_image, encoded, no_head, opened, person, side_by_side


def main_cat(vision, image):
    sight = vision.look(encoded(image))
    head = sight.cats()[0]
    return head, vision.embedder.embed(sight.portrait(head))


def test_species_are_told_apart(vision):
    found = [
        [head.species for head in vision.look(file).heads]
        for file in (encoded(chelsea_image()), person(), no_head())
    ]
    assert found == [[Species.CAT], [Species.HUMAN], []]


@pytest.mark.parametrize(
    ("photo", "needs_detector"),
    [
        (lambda: encoded(chelsea_image()), False),
        (lambda: encoded(ImageOps.expand(chelsea_image(), 1500, "tan")), True),
        (lambda: side_by_side(encoded(chelsea_image()), person()), True),
        (person, True),
        (no_head, True),
    ],
    ids=["a plain cat", "a distant cat", "a cat and a person", "a person", "no head"],
)
def test_the_scout_answers_alone_only_for_plain_cats(vision, monkeypatch, photo, needs_detector):
    detector, looks = vision.detector._network, []
    monkeypatch.setattr(
        vision.detector, "_network", lambda pixels: looks.append(1) or detector(pixels)
    )
    vision.detector.glance(opened(photo()))
    assert bool(looks) == needs_detector


@pytest.mark.parametrize("degrees", [40, -40, 90, 180, 270])
def test_a_turned_head_is_set_upright(vision, degrees):
    upright, vector = main_cat(vision, chelsea_image())
    image = chelsea_image().rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="tan")
    turned, turned_vector = main_cat(vision, image)
    assert math.cos(turned.tilt - upright.tilt - math.radians(degrees)) > math.cos(math.radians(20))
    assert vector @ turned_vector > 0.75


def test_a_distant_head_in_a_large_photo_keeps_its_detail(vision):
    _, vector = main_cat(vision, chelsea_image())
    assert (
        vector @ main_cat(vision, ImageOps.expand(chelsea_image(), (1700, 1260), "tan"))[1] > 0.75
    )


@pytest.mark.parametrize("size", [(1, 1), (5000, 2), (2, 5000)])
def test_odd_shapes_have_no_head(vision, size):
    assert vision.look(encoded(Image.new("RGB", size, "white"))).heads == []


@pytest.mark.parametrize("corner", [(900, 150), (861, 41), (530, 523), (1067, 266), (2, 626)])
def test_a_head_of_60_pixels_in_1280_is_found_once(vision, corner):
    head, vector = main_cat(vision, chelsea_image())
    scene = ImageOps.fit(opened(no_head()), (1280, 960))
    scene.paste(ImageOps.scale(chelsea_image(), 60 / head.box.width), corner)
    assert len(vision.look(encoded(scene)).heads) == 1
    assert vector @ main_cat(vision, scene)[1] > 0.7


@pytest.mark.parametrize("corner", [(60, 60), (600, 440), (1100, 60), (60, 820), (1100, 820)])
def test_the_search_finds_a_head_in_any_of_its_parts(vision, monkeypatch, corner):
    monkeypatch.setattr(vision.detector, "glance", lambda _: [])
    scene = ImageOps.fit(opened(no_head()), (1280, 960))
    scene.paste(cat := ImageOps.scale(chelsea_image(), 0.25), corner)
    (head,) = vision.detector.find(scene)
    assert head.box.overlap(Box(0, 0, *cat.size).moved(*corner)) > 0.4


@pytest.mark.parametrize("border", [0, 1500])
def test_pixels_show_the_same_cat_as_their_file(vision, border):
    frame = ImageOps.expand(chelsea_image(), border, "tan")
    of_file, of_pixels = vision.look(encoded(frame)), Vision(vision.model).look(frame)
    (expected,), (found,) = of_file.cats(), of_pixels.cats()
    assert (
        of_pixels.photo.in_original(found.box).overlap(of_file.photo.in_original(expected.box))
        > 0.8
    )
