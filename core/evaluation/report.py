"""One self-contained page with a model's figures, its charts and its worst mistakes."""

import base64
from collections.abc import Mapping
from html import escape
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from core.evaluation.charts import DIFFERENT_COLOUR, SAME_COLOUR, histograms, roc_curve
from core.evaluation.pairs import Pairs
from core.images.files import read_photo
from core.images.photos import to_jpeg
from core.recognition.verification import main_cat
from core.recognition.vision import Vision

MISTAKES_SHOWN = 12
PORTRAIT_SIDE = 160
STYLE = """
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.4 system-ui, sans-serif; }
td { padding: .1rem 2rem .1rem 0; }
td + td { text-align: right; font-variant-numeric: tabular-nums; }
section { display: flex; flex-wrap: wrap; gap: 1rem; }
figure { width: min-content; margin: 0; }
figure div { display: flex; gap: 2px; }
figcaption { font-size: .85rem; overflow-wrap: anywhere; }
svg { width: min(32rem, 90vw); }
"""


def report_page(title: str, figures: Mapping[str, str], pairs: Pairs, vision: Vision) -> str:
    rows = "".join(f"<tr><td>{name}<td>{value}" for name, value in figures.items())
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>whichcat on {escape(title)}</title><style>{STYLE}</style>
<h1>whichcat on {escape(title)}</h1>
<table>{rows}</table>
<h2>Pairs of photos</h2>
<section>
<figure>{histograms(pairs, vision.rules)}<figcaption>Pairs of
<b style="color: {SAME_COLOUR}">one cat</b> and of
<b style="color: {DIFFERENT_COLOUR}">different cats</b>. Between the lines, verify can't tell.
</figcaption></figure>
<figure>{roc_curve(pairs)}<figcaption>ROC curve: the share of same-cat pairs accepted.
</figcaption></figure>
</section>
<h2>Different cats that are closest</h2>
<section>{_worst(pairs, pairs.is_different, 1, vision)}</section>
<h2>Photos of one cat that are furthest apart</h2>
<section>{_worst(pairs, pairs.is_same, -1, vision)}</section>
"""


def _worst(pairs: Pairs, among: NDArray[np.bool_], sign: int, vision: Vision) -> str:
    """One pair for each cat or each two cats, so that one hard case can't fill the page."""
    badness = np.where(among, sign * pairs.distances, np.inf)
    partners, least = badness.argmin(axis=1), badness.min(axis=1)
    worst: dict[frozenset[str], str] = {}
    for row in np.argsort(least)[: np.isfinite(least).sum()]:
        both = pairs.samples[np.array([pairs.asked[row], partners[row]])]
        if (cats := frozenset(both.cats)) not in worst and len(worst) < MISTAKES_SHOWN:
            images = "".join(_portrait(path, vision) for path in both.paths)
            names = " and ".join(
                escape(f"{cat}/{path.name}")
                for cat, path in zip(both.cats, both.paths, strict=True)
            )
            caption = f"<figcaption>{names}: {abs(least[row]):.2f}</figcaption>"
            worst[cats] = f"<figure><div>{images}</div>{caption}</figure>"
    return "\n".join(worst.values())


def _portrait(path: Path, vision: Vision) -> str:
    portrait = main_cat(vision, read_photo(path)).resize((PORTRAIT_SIDE, PORTRAIT_SIDE))
    return (
        f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(to_jpeg(portrait)).decode()}">'
    )
