"""Tells a cat's mirror image from a second cat."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from core.recognition.vote import Roster
from models.manifest import Rules
from models.metric import Points

COMPARED_SIDE = 24


def without_reflections(
    heads: Points, portraits: Sequence[Image.Image], roster: Roster, rules: Rules
) -> list[int]:
    """The rows of one photo's heads, most prominent first, that do not mirror an earlier one.

    A mirror that shows another side of the head is not this close. The vote has a word for that.
    """
    apart = np.linalg.norm(heads.vectors[:, None] - heads.vectors, axis=2)
    kept: list[int] = []
    for row in range(len(heads)):
        twins = [
            other
            for other in kept
            if apart[row, other] <= rules.reflection
            and _is_reversed(portraits[row], portraits[other])
        ]
        if all(_are_two_known_cats(heads[[row, twin]], roster) for twin in twins):
            kept.append(row)
    return kept


def _is_reversed(first: Image.Image, second: Image.Image) -> bool:
    """A vector hardly knows left from right, so the pixels decide."""
    one, other = (
        np.asarray(portrait.convert("F").resize((COMPARED_SIDE, COMPARED_SIDE)))
        for portrait in (first, second)
    )
    return bool(np.sum((one - one[:, ::-1]) * (other - other[:, ::-1])) <= 0)


def _are_two_known_cats(pair: Points, roster: Roster) -> bool:
    return len({decision.name for decision in roster.decide_each(pair)} - {None}) > 1
