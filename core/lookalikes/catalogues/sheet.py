"""Reads a folder's pets.csv, and finds the photos that each row is about."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from core.errors import SetupError
from core.lookalikes.catalogues.source import Warn, web_link
from core.names import name_key

SHEET = "pets.csv"
DELIMITERS = ",;\t|"
HEADINGS = {
    "file": {"file", "filename", "photo", "photofile", "image", "imagefile", "picture", "path"},
    "name": {"name", "petname", "animalname", "catname", "dogname"},
    "breed": {"breed", "primarybreed"},
    "shelter": {"shelter", "sheltername", "rescue", "organisation", "organization"},
    "link": {"link", "url", "website", "adoptionlink", "adoptionurl"},
}
NO_VALUE = {"", "-", "n/a", "#n/a", "na", "null", "none"}

Row = dict[str, str]
"""The cells that hold something, by their column in `HEADINGS`."""


def rows_for(folder: Path, names: Mapping[str, str], warn: Warn) -> dict[str, Row]:
    """`names` has each photo's path inside the folder, with the name that the path suggests."""
    sheet = next((path for path in folder.iterdir() if path.name.lower() == SHEET), None)
    if sheet is None:
        return {}
    photos = _Photos(names)
    found: dict[str, tuple[int, Row]] = {}
    for line, row in _read(sheet):
        where = f"{sheet}, line {line}"
        if "link" in row and not web_link(row["link"]):
            warn(f"{where}: {row['link']!r} is not a web address, so it was left out.")
        wanted = row.pop("file", None)
        keys = photos.at(wanted, where) if wanted else photos.named(row.get("name", ""))
        if not keys:
            warn(f"{where}: no photo matches {wanted or row.get('name', '')!r}.")
        for key in keys:
            first_line, first_row = found.setdefault(key, (line, row))
            if first_row != row:
                raise SetupError(f"{where}: line {first_line} describes {key} too. Keep one.")
    return {key: row for key, (_, row) in found.items()}


class _Photos:
    def __init__(self, names: Mapping[str, str]) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._short_forms: dict[str, list[str]] = defaultdict(list)
        self._names: dict[str, list[str]] = defaultdict(list)
        for key, name in names.items():
            path = PurePosixPath(name_key(key))
            for place in (path, *path.parents[:-1]):
                self._paths[str(place)].append(key)
            for form in {path.name, path.stem, str(path.with_suffix(""))}:
                self._short_forms[form].append(key)
            for form in {name_key(name), path.parent.name} - {""}:
                self._names[form].append(key)

    def at(self, typed: str, where: str) -> list[str]:
        """A path inside the folder, a subfolder, or a file name that only one photo has."""
        path = PurePosixPath(name_key(typed).replace("\\", "/"))
        # A path may start above the folder, as those copied from a file manager do.
        for start in range(len(path.parts)):
            if keys := self._paths.get("/".join(path.parts[start:])):
                return keys
        keys = self._short_forms.get(str(path), [])
        if len(keys) > 1:
            raise SetupError(f"{where}: {typed!r} could be {keys[0]} or {keys[1]}. Write which.")
        return keys

    def named(self, name: str) -> list[str]:
        return self._names.get(name_key(name), [])


def _read(sheet: Path) -> Iterator[tuple[int, Row]]:
    try:
        text = sheet.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SetupError(f'{sheet} is not UTF-8 text. Save it again as "CSV UTF-8".') from error
    except OSError as error:
        raise SetupError(f"{sheet} can't be read: {error.strerror}.") from error
    lines = io.StringIO(text).readlines()
    start, delimiter, columns = _header(sheet, lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            line = start + reader.line_num
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise SetupError(
                    f"{sheet}, line {line}: more cells than headings. "
                    f"Put quotes around a value that holds {delimiter!r}."
                )
            row = {
                column: cell.strip()
                for column, cell in zip(columns, cells, strict=False)
                if column and cell.strip().lower() not in NO_VALUE
            }
            if row and _columns(cells) != columns:
                yield line, row
    except csv.Error as error:
        raise SetupError(
            f"{sheet}, line {start + reader.line_num}: {error}. Check the quotes up to there."
        ) from error


def _header(sheet: Path, lines: list[str]) -> tuple[int, str, list[str | None]]:
    """Titles may stand above the headings, and the delimiter is the one that separates these."""
    for number, line in enumerate(lines, 1):
        for delimiter in DELIMITERS:
            with suppress(csv.Error):
                (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
                columns = _columns(cells)
                known = [column for column in columns if column]
                if len(set(known)) < 2 or not {"file", "name"} & set(known):
                    continue
                if len(set(known)) < len(known):
                    twice = max(known, key=known.count)
                    raise SetupError(f"{sheet}, line {number}: two columns give the {twice}.")
                return number, delimiter, columns
    raise SetupError(f"{sheet} needs a row of headings, such as: {','.join(HEADINGS)}")


def _columns(cells: list[str]) -> list[str | None]:
    words = [re.sub(r"[\s_.:*-]", "", name_key(cell)).removesuffix("s") for cell in cells]
    return [next((name for name in HEADINGS if word in HEADINGS[name]), None) for word in words]
