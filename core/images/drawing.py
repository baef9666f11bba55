"""The pictures that answers carry. They show numbers only: no one font has every name's script."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from core.entities import Verdict
from core.images.photos import to_jpeg
from models.heads import Box
from models.portraits import from_jpeg
from models.resampling import resized

LARGEST_SIDE = 1280
SMALLEST_SIDE = 480
# Telegram refuses a photo more than 20 times as long as it is wide.
LARGEST_RATIO = 6
QUALITY = 85
TILE = 256
GAP = 8
INK = "#1f2430"
PAPER = "#faf7f2"
COLOURS = {Verdict.MATCH: "#3ddc84", Verdict.UNSURE: "#ffc53d", Verdict.UNKNOWN: "#e8e8e8"}

Earlier = Mapping[int, Sequence[bytes]]
"""Stored portraits to show below the picture, a row for each of these heads' numbers."""


def boxed(
    photo: Image.Image, heads: Sequence[tuple[Box, Verdict]], earlier: Earlier | None = None
) -> bytes:
    """The photo with its heads numbered from 1."""
    picture = photo.reduce(math.ceil(max(photo.size) / LARGEST_SIDE))
    if max(picture.size) < SMALLEST_SIDE:
        picture = ImageOps.scale(picture, SMALLEST_SIDE / max(picture.size))
    draw = ImageDraw.Draw(picture)
    stroke = max(3, max(picture.size) // 200)
    for number, (box, verdict) in enumerate(heads, 1):
        shown = box.scaled(picture.width / photo.width, picture.height / photo.height)
        draw.rectangle(shown, outline=INK, width=stroke + 1)
        draw.rectangle(shown, outline=COLOURS[verdict], width=stroke)
        side = 9 * stroke
        _badge(draw, number, (shown.left, max(0, shown.top - side)), side, COLOURS[verdict])

    least = max(picture.size) // LARGEST_RATIO
    if min(picture.size) < least:
        padded = max(least, picture.width), max(least, picture.height)
        picture = ImageOps.pad(picture, padded, color=PAPER)
    return to_jpeg(_with_rows(picture, earlier), QUALITY)


def contact_sheet(
    portraits: Sequence[Image.Image], first_number: int = 1, earlier: Earlier | None = None
) -> bytes:
    """Numbered tiles. A tile whose number would be 0 gets none."""
    columns = math.ceil(math.sqrt(len(portraits))) if len(portraits) > 3 else len(portraits)
    rows = math.ceil(len(portraits) / columns)
    sheet = Image.new("RGB", (columns * (TILE + GAP) + GAP, rows * (TILE + GAP) + GAP), PAPER)
    draw = ImageDraw.Draw(sheet)
    for index, portrait in enumerate(portraits):
        row, column = divmod(index, columns)
        corner = GAP + column * (TILE + GAP), GAP + row * (TILE + GAP)
        sheet.paste(_tile(portrait, TILE), corner)
        if number := first_number + index:
            _badge(draw, number, corner, TILE // 6, PAPER)
    return to_jpeg(_with_rows(sheet, earlier), QUALITY)


def sheet_of_stored(
    jpegs: Sequence[bytes], first_number: int = 1, earlier: Earlier | None = None
) -> bytes:
    return contact_sheet([from_jpeg(jpeg) for jpeg in jpegs], first_number, earlier)


def _with_rows(top: Image.Image, rows: Earlier | None) -> Image.Image:
    if not rows:
        return top
    side = min(TILE, (top.width - GAP) // max(4, *map(len, rows.values())) - GAP)
    whole = Image.new("RGB", (top.width, top.height + len(rows) * (side + GAP) + GAP), PAPER)
    whole.paste(top)
    draw = ImageDraw.Draw(whole)
    for row, (number, jpegs) in enumerate(rows.items()):
        for column, jpeg in enumerate(jpegs):
            corner = GAP + column * (side + GAP), top.height + GAP + row * (side + GAP)
            whole.paste(_tile(from_jpeg(jpeg), side), corner)
            _badge(draw, number, corner, max(20, side // 6), COLOURS[Verdict.UNKNOWN])
    return whole


def _tile(portrait: Image.Image, side: int) -> Image.Image:
    # A JPEG that is not decoded yet costs less at half its size.
    portrait.draft("RGB", (side, side))
    return resized(portrait, (side, side))


def _badge(
    draw: ImageDraw.ImageDraw, number: int, corner: tuple[float, float], side: int, colour: str
) -> None:
    left, top = corner
    width = side * (0.6 + 0.4 * len(str(number)))
    draw.rectangle((left, top, left + width, top + side), fill=colour)
    centre = left + width / 2, top + side / 2
    draw.text(centre, str(number), INK, font_of(round(side * 0.75)), anchor="mm", stroke_width=0.5)


@lru_cache(maxsize=32)
def font_of(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
