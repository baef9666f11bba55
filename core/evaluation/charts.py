"""The report's two charts, as SVG."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.evaluation.pairs import Pairs
from models.manifest import Rules

WIDTH, HEIGHT, INSET = 440, 280, 44
BINS = 50
RAREST_SHOWN = 1e-4
SAME_COLOUR, DIFFERENT_COLOUR = "#1a7f4b", "#c2410c"


def histograms(pairs: Pairs, rules: Rules) -> str:
    limits = rules.same_pair, rules.different_pair
    edges = np.histogram_bin_edges(np.concatenate([pairs.same, pairs.different, limits]), BINS)

    def across(distances: Any) -> Any:
        return (distances - edges[0]) / (edges[-1] - edges[0])

    shares = [
        np.histogram(distances, edges)[0] / len(distances)
        for distances in (pairs.same, pairs.different)
    ]
    marks = [
        _line(
            across(np.repeat(edges, 2)),
            np.pad(np.repeat(share, 2), 1) / np.max(shares),
            colour,
            filled=True,
        )
        for share, colour in zip(shares, (SAME_COLOUR, DIFFERENT_COLOUR), strict=True)
    ]
    marks += [_line(across(np.array([limit, limit])), np.array([0, 1]), "#444") for limit in limits]
    ticks = {float(across(distance)): f"{distance:.2f}" for distance in edges[::10]}
    return _chart("Distance", ticks, {}, marks)


def roc_curve(pairs: Pairs) -> str:
    false_accepts, true_accepts = pairs.roc()
    logarithmic = 1 - np.log(false_accepts.clip(min=RAREST_SHOWN)) / np.log(RAREST_SHOWN)
    # A large folder has more thresholds than the chart has pixels.
    shown = np.unique(np.linspace(0, len(logarithmic) - 1, WIDTH).astype(int))
    return _chart(
        "Different-cat pairs taken for one cat",
        {0: "0.01%", 0.25: "0.1%", 0.5: "1%", 0.75: "10%", 1: "100%"},
        {share: f"{share:.0%}" for share in (0, 0.25, 0.5, 0.75, 1)},
        [_line(logarithmic[shown], true_accepts[shown], SAME_COLOUR)],
    )


def _line(across: NDArray[Any], up: NDArray[Any], colour: str, *, filled: bool = False) -> str:
    points = " ".join(
        f"{x * WIDTH:.1f},{(1 - y) * HEIGHT:.1f}" for x, y in zip(across, up, strict=True)
    )
    fill = f"{colour}44" if filled else "none"
    return f'<polyline points="{points}" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def _chart(
    label: str, across: Mapping[float, str], up: Mapping[float, str], marks: list[str]
) -> str:
    texts: list[tuple[float, float, str]] = [
        (place * WIDTH, HEIGHT + 16, text) for place, text in across.items()
    ]
    texts += [(-INSET / 2, (1 - place) * HEIGHT + 4, text) for place, text in up.items()]
    texts.append((WIDTH / 2, HEIGHT + 36, label))
    return (
        f'<svg viewBox="{-INSET} -10 {WIDTH + 2 * INSET} {HEIGHT + INSET + 10}" role="img" '
        f'aria-label="{label}" font-size="12" text-anchor="middle">'
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#bbb"/>{"".join(marks)}'
        + "".join(f'<text x="{x:.0f}" y="{y:.0f}">{text}</text>' for x, y, text in texts)
        + "</svg>"
    )
