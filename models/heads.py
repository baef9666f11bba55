"""What the detector finds, and how a head is cut out of its photo."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Species(StrEnum):
    """In the order of the detector's classes."""

    CAT = "cat"
    DOG = "dog"
    HUMAN = "human"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def size(self) -> float:
        """A side length that stays the same when an oval head tilts inside its box."""
        return math.hypot(self.width, self.height) / math.sqrt(2)

    def scaled(self, across: float, down: float) -> "Box":
        return Box(self.left * across, self.top * down, self.right * across, self.bottom * down)

    def moved(self, across: float, down: float) -> "Box":
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def within(self, other: "Box") -> "Box":
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.within(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0


@dataclass(frozen=True, slots=True)
class Head:
    box: Box
    species: Species
    confidence: float = 1.0
    tilt: float = 0.0
    """Radians, clockwise from upright."""
