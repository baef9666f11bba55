"""The pictures that answers about look-alikes carry, made to be forwarded without their text."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageDraw

from core.entities import Pet
from core.images.drawing import INK, PAPER, QUALITY, font_of
from core.images.photos import to_jpeg
from models.portraits import from_jpeg, middle_of

WIDTH = 1280
EDGE = 40
FOOTER = 56
ACCENT = "#e8734a"
FADED = "#6b7080"
# In head sizes. A round frame this tight hides most of what lay outside a tilted photo.
CROP = 1.35
SMOOTHING = 3
LONGEST_LINK = 48


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    pet: Pet
    jpeg: bytes


def best_card(face: Image.Image, entries: Sequence[Entry]) -> bytes:
    """The face beside its best pet, with up to two runners-up in a column."""
    best, *others = entries
    side, small = 450, 190
    card = _Card(700, entries)
    left = EDGE if others else (WIDTH - 2 * side) // 2
    card.portrait(face, left, 60, side)
    card.entry(best, left + side - 10, 60, side, room=side)
    card.badge("=", left + side - 5, 60 + side // 2, 38)
    for row, entry in enumerate(others):
        card.entry(entry, WIDTH - small - 80, 24 + row * 316, small, room=310)
    return card.finish()


def row_card(entries: Sequence[Entry]) -> bytes:
    side, cell = 360, 410
    card = _Card(600, entries)
    left = (WIDTH - cell * len(entries) + cell - side) // 2
    for column, entry in enumerate(entries):
        card.entry(entry, left + column * cell, EDGE, side, room=cell - 20)
    return card.finish()


def pairs_card(faces: Sequence[Image.Image], entries: Sequence[Entry]) -> bytes:
    """Each face beside its own pet."""
    columns = 2 if len(faces) <= 8 else 3
    cell = (WIDTH - EDGE) // columns
    side = (cell - EDGE) // 2
    height = side + 140
    card = _Card(EDGE + height * math.ceil(len(faces) / columns) + FOOTER // 2, entries)
    for index, (face, entry) in enumerate(zip(faces, entries, strict=True)):
        row, column = divmod(index, columns)
        in_row = min(columns, len(faces) - row * columns)
        left, top = EDGE + column * cell + (columns - in_row) * cell // 2, EDGE + row * height
        card.portrait(face, left, top, side)
        card.entry(entry, left + side - 6, top, side, room=side + EDGE)
        card.badge("=", left + side - 3, top + side // 2, side // 11)
    return card.finish()


def drawable(text: str) -> str:
    """The built-in font has ASCII only. Another script is left to the answer's text."""
    plain = "".join(
        character
        for character in unicodedata.normalize("NFKD", text).replace("\u2019", "'")
        if character.isascii() or character.isalnum()
    )
    return " ".join(plain.split()) if plain.isascii() else ""


class _Card:
    def __init__(self, height: int, entries: Sequence[Entry]) -> None:
        self._picture = Image.new("RGB", (WIDTH, height), PAPER)
        self._draw = ImageDraw.Draw(self._picture)
        self._credit = ". ".join(dict.fromkeys(filter(None, (one.pet.credit for one in entries))))

    def portrait(self, portrait: Image.Image, left: int, top: int, side: int) -> None:
        self._picture.paste(middle_of(portrait, CROP, side), (left, top), _disc(side))

    def badge(self, text: str, x: int, y: int, radius: int) -> None:
        for colour, reach in ((PAPER, radius + 4), (ACCENT, radius)):
            self._picture.paste(colour, (x - reach, y - reach), _disc(2 * reach))
        font = font_of(radius * 1.3)
        self._draw.text((x, y), text, "white", font, anchor="mm", stroke_width=0.6)

    def entry(self, entry: Entry, left: int, top: int, side: int, room: int) -> None:
        self.portrait(from_jpeg(entry.jpeg), left, top, side)
        self.badge(str(entry.number), left + side * 6 // 7, top + side // 7, 12 + side // 28)
        details = entry.pet.details
        link = (details.link or "").partition("://")[2].removeprefix("www.").rstrip("/")
        if len(link) > LONGEST_LINK:
            link = link.partition("/")[0]
        size = 18 + side // 22
        x, y = left + side // 2, top + side + 6
        if name := drawable(details.name):
            self._line(name, x, y, size, room, INK)
            y += round(size * 1.25)
        for text in filter(None, map(drawable, [*details.remarks, link])):
            self._line(text, x, y, size * 0.62, room, FADED)
            y += round(size * 0.76)

    def finish(self) -> bytes:
        y = self._picture.height - FOOTER // 3
        self._draw.text((EDGE, y), self._credit, FADED, font_of(16), anchor="ls")
        self._draw.text((WIDTH - EDGE, y), "whichcat", ACCENT, font_of(26), anchor="rs")
        return to_jpeg(self._picture, QUALITY)

    def _line(self, text: str, x: int, y: int, size: float, room: int, colour: str) -> None:
        font = font_of(size)
        while font.getlength(text) > room:
            text = text.removesuffix("...")[:-1].rstrip() + "..."
        self._draw.text((x, y), text, colour, font, anchor="ma")


@lru_cache(maxsize=16)
def _disc(side: int) -> Image.Image:
    mask = Image.new("L", (side * SMOOTHING,) * 2)
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), fill=255)
    return mask.reduce(SMOOTHING)
