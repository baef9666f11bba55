"""The package as a host gets it: built, and run away from the checkout."""

import json
import os
import platform
import re
import runpy
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import aiohttp
import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from core.images.photos import FORMATS
from tests.command import saved
from tests.doors import PageDoor
from tests.photos import chelsea, chelsea_in_every_way, encoded, opened

CHECKOUT = Path(__file__).parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


@pytest.fixture
def program(tmp_path_factory, monkeypatch):
    """`make test-newest` names a command in an environment of its own."""
    if installed := os.environ.get("INSTALLED_WHICHCAT"):
        return [installed]
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    # Python puts the working folder first on its path, so this runs the wheel's files.
    monkeypatch.chdir(folder)
    return [sys.executable, "-m", "bot.cli"]


def test_the_wheel_names_a_cat_in_every_format(program):
    asked = opened(chelsea(3))
    # These take the way through libvips.
    large = asked.resize((3600, 3600 * asked.height // asked.width))
    files = {
        **chelsea_in_every_way(),
        **{kind: encoded(asked, kind) for kind in FORMATS},
        **{
            f"large {kind}": encoded(large, kind, compress_level=1, method=0)
            for kind in ("PNG", "WEBP", "TIFF")
        },
    }
    known = [saved(f"{view}.jpg", chelsea(view)) for view in range(3)]
    subprocess.run([*program, "register", "Chelsea", *known], check=True)
    paths = [saved(*each) for each in files.items()]
    ran = subprocess.run([*program, "who", "--json", *paths], stdout=subprocess.PIPE, check=True)
    faces = [json.loads(line)["faces"][0] for line in ran.stdout.splitlines()]
    answers = {
        path: (face["verdict"], face["name"]) for path, face in zip(paths, faces, strict=True)
    }
    assert answers == dict.fromkeys(paths, ("match", "Chelsea"))


async def test_the_wheels_page_registers_three_webp_photos_and_names_a_fourth(program, spawn):
    *known, asked = (encoded(opened(chelsea(view)), "WEBP") for view in range(4))
    server = await spawn("serve", "--port", 0, program=program)
    await server.says("http://127.0.0.1:")
    async with aiohttp.ClientSession(re.search(r"http://\S+", server.output)[0]) as session:
        (await session.get("/static/chat.js")).raise_for_status()
        page = PageDoor(session)
        assert "with 3 photos" in (await page.one("/register Chelsea", known)).text
        assert "That is Chelsea" in (await page.one(photos=[asked])).text


def test_the_lock_pins_every_dependency_and_names_no_index():
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert {spec.operator for pin in pins for spec in pin.specifier} == {"=="}
    assert not [line for line in lines if "/" in line]
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            own = [pin for pin in pins if pin.name == canonicalize_name(wanted.name)]
            versions = [spec.version for pin in own for spec in pin.specifier]
            assert versions, f"{wanted}: run make lock UPGRADE="
            assert all(version in wanted.specifier for version in versions), wanted


def complaint(monkeypatch, **differences):
    usual = {
        "system": "Linux",
        "machine": "x86_64",
        "libc_ver": ("glibc", "2.28"),
        "mac_ver": ("14.0",),
        "python_version": "3.11.0",
    }
    with monkeypatch.context() as patch:
        for name, value in (usual | differences).items():
            patch.setattr(platform, name, lambda value=value: value)
        try:
            runpy.run_path(str(CHECKOUT / "deploy/supported.py"))
        except SystemExit as refusal:
            return refusal.code
    return ""


@pytest.mark.parametrize("version", [f"3.{minor}.1" for minor in range(9, 17)])
def test_make_accepts_the_pythons_that_the_package_does(monkeypatch, version):
    is_allowed = version in Requirement("python" + PROJECT["requires-python"]).specifier
    said = complaint(monkeypatch, python_version=version)
    assert not said if is_allowed else version in said


@pytest.mark.parametrize(
    ("host", "is_supported"),
    [
        ({"machine": "aarch64"}, True),
        ({"system": "Darwin", "machine": "arm64"}, True),
        ({"system": "Darwin", "machine": "arm64", "mac_ver": ("13.6",)}, False),
        ({"system": "Darwin"}, False),
        ({"machine": "armv7l"}, False),
        ({"libc_ver": ("", "")}, False),
        ({"libc_ver": ("musl", "1.2.5")}, False),
        ({"libc_ver": ("glibc", "2.17")}, False),
    ],
)
def test_make_refuses_a_system_without_wheels(monkeypatch, host, is_supported):
    assert ("64-bit Linux" not in complaint(monkeypatch, **host)) == is_supported


def test_make_refuses_a_32_bit_python_on_a_64_bit_kernel(monkeypatch):
    monkeypatch.setattr(sys, "maxsize", 2**31 - 1)
    assert "64-bit Linux" in complaint(monkeypatch, machine="aarch64")
