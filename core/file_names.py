"""Reads an animal's name from the name of its photo's file."""

import re
from pathlib import PurePath

NUMBERED = re.compile(r"(.{1,80}?)(?:[ _-]+\d+| ?\(\d+\)|(?<=[^\W\d_]{3})\d\d?)")
CAMERA_NAME = re.compile(
    r"(_?(img|dsc[fn]?|pxl|mvimg|gopr|pict?|photo|image|picture|scan)([\W_\d].*)?"
    r"|(screenshot|screen shot|whatsapp|signal-|fb_img|received_|untitled).*"
    r"|cat|p\d{7}|[0-9a-f-]{20,}|[\d\s_.()-]+)",
    re.IGNORECASE | re.DOTALL,
)


def name_in(path: PurePath) -> str | None:
    """`Luna_2.jpg` shows Luna, and `IMG_0412.jpg` says nothing."""
    numbered = NUMBERED.fullmatch(path.stem)
    name = numbered[1] if numbered else path.stem
    return None if CAMERA_NAME.fullmatch(name) else name


def is_numbered(path: PurePath) -> bool:
    return bool(NUMBERED.fullmatch(path.stem))
