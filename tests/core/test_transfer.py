from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, strategies

from core.errors import NoNameError
from core.files import is_clutter
from core.names import clean_name, name_key
from core.transfer.exporting import folder_names
from core.transfer.layout import photos_by_cat, root_of_zip
from core.transfer.sources import files_of_upload
from tests.photos import zipped


@pytest.mark.parametrize(
    ("files", "cats"),
    [
        ("Luna/1.jpg Tom/a/b.jpg", {"Luna": 1, "Tom": 1}),
        ("Luna_1.jpg luna-2.jpg Luna(3).jpg Luna4.jpg Luna.jpg", {"Luna": 5}),
        ("R2D2_1.jpg A123456.jpg 猫_1.jpg", {"R2D2": 1, "A123456": 1, "猫": 1}),
        ("Luna/1.jpg luna_2.jpg IMG_0001.jpg 20240101_120000.jpg PXL_2024_1.jpg", {"Luna": 2}),
        ("a/b/Luna/1.jpg a/b/Tom/1.jpg a/b/cover.jpg", {"Luna": 1, "Tom": 1, "cover": 1}),
        ("cats/Luna/1.jpg", {"Luna": 1}),
        ("cats/Luna_1.jpg cats/Tom_1.jpg", {"Luna": 1, "Tom": 1}),
        ("Luna/IMG_1.jpg Luna/IMG_2.jpg", {"Luna": 2}),
        ("Luna/front.jpg Luna/side.jpg", {"Luna": 2}),
        ("Luna/luna_asleep_1.jpg Luna/eating_2.jpg", {"Luna": 2}),
        ("Luna/2023/1.jpg Luna/2024/1.jpg", {"Luna": 2}),
    ],
)
def test_a_zips_layout_names_its_cats(files, cats):
    paths = list(map(PurePosixPath, files.split()))
    found, _ = photos_by_cat(paths, root_of_zip(paths))
    assert {name: len(photos) for name, photos in found.items()} == cats


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "Zoë猫"), ("cp437", "Zoë")])
def test_a_name_that_is_not_marked_as_utf8_is_read(encoding, name):
    stand_in = b"x" * len(name.encode(encoding))
    file = zipped({f"{stand_in.decode()}\\1.jpg": b""}).replace(stand_in, name.encode(encoding))
    assert list(files_of_upload(file)) == [PurePosixPath(name, "1.jpg")]


AWKWARD = ["../x", "_._x", "a/b", "a_b", "A\\B", "CON", "nul.txt", "manifest.json", "🐈" * 64]


@given(strategies.lists(strategies.sampled_from(AWKWARD) | strategies.text(max_size=20)))
def test_any_names_get_safe_and_distinct_folders(typed):
    names = {}
    for text in typed:
        with suppress(NoNameError):
            names[name_key(text)] = clean_name(text)
    folders = folder_names(list(names.values()))
    assert len(set(map(name_key, folders)) - {"manifest.json"}) == len(names)
    for folder in folders:
        assert PureWindowsPath(folder).parts == (folder,)
        assert not PureWindowsPath(folder).is_reserved()
        assert not is_clutter(folder)
        assert len(folder.encode()) <= 255
