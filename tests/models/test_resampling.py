import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from models.heads import Box, Head, Species
from models.portraits import LARGEST_SIDE, OUTSIDE_GREY, portrait_of
from models.resampling import resized
from tests.photos import chelsea_image


@given(st.integers(60, 900), st.floats(0.9, 1.1))
def test_a_resized_photo_is_close_to_what_a_fine_filter_gives(width, stretch):
    photo, size = chelsea_image(), (width, round(stretch * width * 2 / 3))
    fine = np.asarray(photo.resize(size, Image.Resampling.LANCZOS), float)
    assert np.abs(np.asarray(resized(photo, size)) - fine).mean() < 4


@pytest.mark.parametrize("side", [400, 250, 99])
def test_fine_stripes_shrink_to_grey(side):
    stripes = Image.fromarray(np.tile(np.array([0, 255], np.uint8), (800, 400)))
    assert np.asarray(resized(stripes, (side, side))).std() < 70


@given(st.integers(40, 900), st.floats(-3.2, 3.2))
def test_a_portrait_of_any_size_is_centred_and_upright(size, tilt):
    photo, head = Image.new("RGB", (1000, 1000)), np.array([400, 500])
    up = np.array([np.sin(tilt), -np.cos(tilt)])
    forehead = head + 0.3 * size * up
    photo.paste("red", (*(forehead - size / 12).astype(int), *(forehead + size / 12).astype(int)))
    box = Box(*(head - size / 2), *(head + size / 2))
    portrait = portrait_of(photo, Head(box, Species.CAT, tilt=tilt))
    assert portrait.width == min(LARGEST_SIDE, round(1.5 * box.size))
    rows, columns = np.nonzero(np.asarray(portrait)[..., 0] > OUTSIDE_GREY[0] + 20)
    found = (np.array([columns.mean(), rows.mean()]) + 0.5) / portrait.width
    assert found == pytest.approx([0.5, 0.3], abs=0.03)
