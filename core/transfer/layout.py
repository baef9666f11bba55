"""Reads from the paths of photos which animal each shows."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath, PurePosixPath

from core.names import name_key

NUMBERED = re.compile(r"(.{1,80}?)(?:[ _-]+\d+| ?\(\d+\)|(?<=[^\W\d_]{3})\d\d?)")
CAMERA_NAME = re.compile(
    r"(_?(img|dsc[fn]?|pxl|mvimg|gopr|pict?|photo|image|picture|scan)([\W_\d].*)?"
    r"|(screenshot|screen shot|whatsapp|signal-|fb_img|received_|untitled).*"
    r"|cat|p\d{7}|[0-9a-f-]{20,}|[\d\s_.()-]+)",
    re.IGNORECASE | re.DOTALL,
)
MOST_WRAPPERS = 8


def photos_by_cat(
    paths: Collection[PurePosixPath], root: PurePosixPath
) -> tuple[dict[str, list[PurePosixPath]], list[PurePosixPath]]:
    """A folder in the root names its cat, and a loose file itself. Also gives the nameless."""
    cats: dict[str, list[PurePosixPath]] = defaultdict(list)
    depth = len(root.parts)
    for path in paths:
        if path.parent != root:
            cats[path.parts[depth]].append(path)
    spellings = {name_key(name): name for name in cats}
    nameless = []
    for path in paths:
        if path.parent == root:
            if name := name_in(path):
                cats[spellings.setdefault(name_key(name), name)].append(path)
            else:
                nameless.append(path)
    return dict(cats), nameless


def root_of_zip(paths: Collection[PurePosixPath]) -> PurePosixPath:
    """Zipping a folder wraps everything in it, but a lone folder may also be one cat's."""
    root = PurePosixPath()
    for depth in range(1, MOST_WRAPPERS + 1):
        tops = {path.parts[:depth] for path in paths}
        inner = PurePosixPath(*min(tops, default=()))
        if len(tops) != 1 or inner in paths or not _holds_cats(inner, paths):
            break
        root = inner
    return root


def _holds_cats(folder: PurePosixPath, paths: Collection[PurePosixPath]) -> bool:
    loose = [path for path in paths if path.parent == folder]
    subfolders = {path.parts[len(folder.parts)] for path in paths if path.parent != folder}
    # Those without a letter are more likely one cat's years than cats.
    named = [name for name in subfolders if re.search(r"[^\d\W]|[^\x00-\x7f]", name)]
    if len(named) > 1 or (named and not loose):
        return True
    names = [name_in(path) for path in loose if is_numbered(path)]
    keys = [name_key(name) for name in names if name]
    is_its_own = any(name_key(folder.name) in key for key in keys)
    return 2 * len(keys) > len(loose) and not is_its_own


def name_in(path: PurePath) -> str | None:
    """`Luna_2.jpg` shows Luna, and `IMG_0412.jpg` says nothing."""
    numbered = NUMBERED.fullmatch(path.stem)
    name = numbered[1] if numbered else path.stem
    return None if CAMERA_NAME.fullmatch(name) else name


def is_numbered(path: PurePath) -> bool:
    return bool(NUMBERED.fullmatch(path.stem))
