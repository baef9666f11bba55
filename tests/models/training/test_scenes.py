import io
import math

import numpy as np
import pytest
from PIL import Image, ImageDraw

from models.heads import Box, Head, Species
from models.training import scenes
from models.training.examples import Example
from models.training.scene_batches import SceneBatches
from tests.photos import chelsea, no_head


def test_boxes_and_tilts_follow_their_heads(monkeypatch):
    monkeypatch.setattr(scenes, "hindered", lambda pixels, *_: pixels)
    monkeypatch.setattr(scenes, "worn", lambda picture, *_, **__: picture)
    monkeypatch.setattr(scenes, "_tiles", lambda width, height, _: [Box(0, 0, width, height)])
    head = Head(Box(60, 40, 140, 120), Species.CAT, tilt=0.5)
    photo = Image.new("RGB", (240, 160))
    draw = ImageDraw.Draw(photo)
    draw.ellipse(head.box, "red")
    draw.circle((100 + 25 * math.sin(head.tilt), 80 - 25 * math.cos(head.tilt)), 8, "yellow")
    photo.save(file := io.BytesIO(), "PNG")

    random, checked = np.random.default_rng(0), 0
    for _ in range(60):
        scene = scenes.compose([Example(file.getvalue(), [head])], [], 256, random)
        for placed in scene.heads:
            if placed.box.size > 40 and placed.box.within(Box(0, 0, 224, 224)) == placed.box:
                red, green, blue = scene.pixels.transpose(2, 0, 1)
                is_head = (red > 128) & (blue < 20)
                centre, crown = (
                    np.argwhere(where).mean(0)[::-1] + 0.5
                    for where in (is_head, is_head & (green > 128))
                )
                assert centre == pytest.approx(placed.box.centre, abs=0.03 * placed.box.size)
                across, down = crown - centre
                assert math.cos(math.atan2(across, -down) - placed.tilt) > math.cos(0.2)
                checked += 1
    assert checked > 10


@pytest.mark.parametrize("workers", [0, 1])
def test_batches_are_made_of_photos_and_drawings(workers):
    cat = Example(chelsea(), [Head(Box(60, 10, 380, 280), Species.CAT)])
    batches = SceneBatches([cat, Example(no_head())] * 100, 32, 0, workers)
    batch = batches.take(np.random.default_rng(0))
    batches.close()
    assert len(batch["pixels"]) == len(batch["tilts"]) == 32
    assert len(batch["bboxes"]) > 0
