"""The package as a host gets it: built, and run away from the checkout."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.command import saved
from tests.photos import chelsea

CHECKOUT = Path(__file__).parents[1]


def test_the_wheel_holds_all_that_naming_needs(tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("installed")
        assert "bot/web/static/chat.js" in archive.namelist()
    # Python puts the working folder first on its path, so this runs the wheel's files.
    command = [
        sys.executable,
        "-m",
        "bot.cli",
        "who",
        "--json",
        saved(tmp_path / "a.jpg", chelsea()),
    ]
    ran = subprocess.run(command, cwd="installed", capture_output=True, check=True)
    assert json.loads(ran.stdout)["faces"][0]["species"] == "cat"
