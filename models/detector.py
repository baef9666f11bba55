"""Finds the heads of cats, dogs and people."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from models.heads import Box, Head, Species
from models.manifest import DetectorSettings
from models.resampling import resampled, resized
from models.runtime import Floats, Network

STRIDE = 32
PADDING_GREY = 114
SAME_HEAD_OVERLAP = 0.45
SAME_HEAD_CONTAINMENT = 0.75
ZOOM_OUT, ZOOM_IN = 0.6, 2
# Zoomed in, a distant head is smaller than the overlap, so one of the parts shows it whole.
ZOOM_IN_CUTS, CUT_OVERLAP = 2, 64
GLIMPSE_CONFIDENCE, MOST_GLIMPSES = 0.15, 4
# Each further look is another chance to invent a head, so it must be surer.
SEARCH_CAUTION = 0.15
FAINT_CONFIDENCE = 0.15
# The scout takes some dogs for cats and misses more profiles, though not while this sure. Anything
# else that it hints at may be a second head.
SCOUT_SURE, SCOUT_HINT = 0.7, 0.1
DISTANT_SHARE = 0.09
USUAL_SHAPE, MOST_STRETCH = 4 / 3, 2
CLOSE_UP_HEADS, CLOSE_UP_SIDE = 3, 192
QUARTER_TURN = math.pi / 2
SPECIES = tuple(Species)


class Detector:
    def __init__(
        self, network: Network, settings: DetectorSettings, scout: Network | None = None
    ) -> None:
        """The `scout` is a quicker network, which is trusted only with photos of plain cats."""
        self._network = network
        self._scout = scout
        self._settings = settings

    def find(self, photo: Image.Image) -> list[Head]:
        """The most prominent head comes first."""
        return self.settle(photo, self.glance(photo))

    def glance(self, photo: Image.Image) -> list[Head]:
        """All that the usual photo needs. Some of these heads may be none."""
        side = self._settings.side
        if self._scout:
            heads = _look(self._scout, photo, side, SCOUT_HINT)
            if heads and all(_is_plain_cat(head, photo) for head in heads):
                return heads
        least = min(self._settings.least_confidence, FAINT_CONFIDENCE)
        return _look(self._network, photo, side, least)

    def settle(self, photo: Image.Image, glanced: list[Head]) -> list[Head]:
        """Looks again where a glance leaves doubt."""
        side, least = self._settings.side, self._settings.least_confidence
        checked = (self._checked(photo, head) for head in glanced)
        heads = _each_once(checked) or self._search(photo)
        if heads and (quarters := round(heads[0].tilt / QUARTER_TURN)):
            # Boxes and tilts are most exact for upright heads.
            again = _look(self._network, photo.rotate(90 * quarters, expand=True), side, least)
            if len(again) >= len(heads):
                return [_turned_back(head, quarters, photo.size) for head in again]
        return heads

    def _checked(self, photo: Image.Image, head: Head) -> Head | None:
        least = self._settings.least_confidence
        if head.confidence < least:
            return self._close_up(photo, head, least + SEARCH_CAUTION)
        return self._close_up(photo, head, least) if _is_distant(head, photo) else head

    def _search(self, photo: Image.Image) -> list[Head]:
        """Zooms out for a face that fills the photo, and in for a distant one."""
        side, sure = self._settings.side, self._settings.least_confidence + SEARCH_CAUTION
        if heads := _look(self._network, photo, round(side * ZOOM_OUT), sure):
            return heads
        glimpses = _look(self._network, photo, side * ZOOM_IN, GLIMPSE_CONFIDENCE, ZOOM_IN_CUTS)
        close_ups = (self._close_up(photo, head, sure) for head in glimpses[:MOST_GLIMPSES])
        return _each_once(close_ups)

    def _close_up(self, photo: Image.Image, head: Head, least_confidence: float) -> Head | None:
        """A tiny or faint head has a rough box, or is no head. A close-up settles both."""
        x, y = head.box.centre
        span = math.ceil(CLOSE_UP_HEADS * head.box.size)
        left, top = round(x - span / 2), round(y - span / 2)
        # At the photo's own scale, a large head's close-up would be several times the photo.
        side = min(span, CLOSE_UP_SIDE)
        scale = span / side
        close_up = resampled(photo, (side, side), np.array([[scale, 0, left], [0, scale, top]]))
        for found in _look(self._network, close_up, CLOSE_UP_SIDE, least_confidence):
            box = found.box.scaled(scale, scale).moved(left, top).within(Box(0, 0, *photo.size))
            if _is_same_head(box, head.box):
                return replace(found, box=box)
        return None


def _look(
    network: Network, photo: Image.Image, side: int, least_confidence: float, cuts: int = 0
) -> list[Head]:
    width, height = (max(1, round(extent * side / _span(photo))) for extent in photo.size)
    padded = [math.ceil(extent / STRIDE) * STRIDE for extent in (height, width)]
    pixels = np.full((*padded, 3), PADDING_GREY, np.uint8)
    pixels[:height, :width] = np.asarray(resized(photo, (width, height)))
    cells = _cells(network, pixels, cuts)
    cells = cells[(cells[:, 4:7] >= least_confidence).any(axis=1)]
    cells[:, :4] = cells[:, :4].clip(0, [width, height] * 2)
    cells[:, :4] *= [photo.width / width, photo.height / height] * 2
    heads = _distinct_heads(cells)
    return sorted(heads, key=lambda head: -head.box.size * head.confidence)


def _cells(network: Network, pixels: NDArray[np.uint8], cuts: int) -> Floats:
    """Each cut gives two overlapping parts, which need half the memory of the whole."""
    if not cuts:
        return network(pixels)
    axis = int(np.argmax(pixels.shape[:2]))
    length = pixels.shape[axis]
    start = max(0, length - CUT_OVERLAP) // 2 // STRIDE * STRIDE
    first = _cells(network, pixels.take(range(length - start), axis), cuts - 1)
    second = _cells(network, pixels.take(range(start, length), axis), cuts - 1)
    second[:, :4] += (start, 0) * 2 if axis else (0, start) * 2
    return np.concatenate([first, second])


def _span(photo: Image.Image) -> float:
    """The longer side or, for a wide photo, less: it then gets as many pixels as a usual one."""
    shape = max(photo.size) / min(photo.size)
    return max(photo.size) / min(MOST_STRETCH, math.sqrt(max(1, shape / USUAL_SHAPE)))


def _is_distant(head: Head, photo: Image.Image) -> bool:
    return head.box.size < DISTANT_SHARE * _span(photo)


def _is_plain_cat(head: Head, photo: Image.Image) -> bool:
    is_sure = head.species is Species.CAT and head.confidence >= SCOUT_SURE
    return is_sure and not _is_distant(head, photo)


def _turned_back(head: Head, quarters: int, size: tuple[int, int]) -> Head:
    """For a head found in a photo of `size` after that was turned anticlockwise."""
    box, (width, height) = head.box, size
    for turns_left in range(quarters % 4, 0, -1):
        turned_height = width if turns_left % 2 else height
        box = Box(turned_height - box.bottom, box.left, turned_height - box.top, box.right)
    return replace(head, box=box, tilt=head.tilt + quarters * QUARTER_TURN)


def _distinct_heads(cells: Floats) -> list[Head]:
    """A cell is four box edges, a score for each species, and the tilt's cosine and sine."""
    confidences = cells[:, 4:7].max(axis=1)
    groups: list[tuple[Box, list[int]]] = []
    for index in np.argsort(-confidences):
        box = Box(*cells[index, :4].tolist())
        members = next((found for leader, found in groups if _is_same_head(leader, box)), None)
        if members is not None:
            members.append(index)
        elif box.area > 1:
            groups.append((box, [index]))
    return [_merged(cells[members], confidences[members]) for _, members in groups]


def _each_once(heads: Iterable[Head | None]) -> list[Head]:
    """The close-ups of two rough boxes can settle on one head."""
    kept: list[Head] = []
    for head in filter(None, heads):
        if not any(_is_same_head(head.box, other.box) for other in kept):
            kept.append(head)
    return kept


def _is_same_head(first: Box, second: Box) -> bool:
    shared = first.within(second).area
    return first.overlap(second) > SAME_HEAD_OVERLAP or shared > SAME_HEAD_CONTAINMENT * min(
        first.area, second.area
    )


def _merged(cells: Floats, confidences: Floats) -> Head:
    """Several cells see each head, and their average is steadier than the best of them."""
    boxes = [Box(*corners) for corners in cells[:, :4].tolist()]
    agreeing = np.array([box.overlap(boxes[0]) > SAME_HEAD_OVERLAP for box in boxes])
    mean = np.average(cells, axis=0, weights=confidences**2 * agreeing)
    return Head(
        box=Box(*mean[:4].tolist()),
        species=SPECIES[mean[4:7].argmax()],
        confidence=float(confidences[0]),
        tilt=math.atan2(mean[8], mean[7]),
    )
