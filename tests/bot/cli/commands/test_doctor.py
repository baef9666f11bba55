import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from bot.cli.commands import doctor as checks
from bot.cli.commands.doctor import CHECKS
from tests import postgres
from tests.command import saved, whichcat
from tests.database import on_both_databases
from tests.fakes import discord, telegram
from tests.photos import chelsea

DATABASE = Path("whichcat.sqlite3")


def failures(*, with_model=False):
    quick = {name: check for name, check in CHECKS.items() if with_model or name != "model"}
    with patch.dict(CHECKS, quick, clear=True):
        ran = whichcat("doctor", "--json")
    failed = {line["check"]: line["finding"] for line in ran.lines if not line["ok"]}
    assert ran.status == bool(failed)
    return failed


@on_both_databases
def test_a_sound_host_passes_and_is_left_as_it_was():
    for _ in range(2):
        ran = whichcat("doctor")
        assert (ran.status, "when it is first needed" in ran.out) == (0, True)
    assert not list(Path().iterdir())
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert "holds 1 cat." in whichcat("doctor").out
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("setting", "value", "check", "words"),
    [
        ("TELEGRAM_TOKEN", "a secret", "settings", "TELEGRAM_TOKEN is wrong"),
        ("DYNO", "worker.1", "settings", "wipes its disk"),
        ("WHICHCAT_MODELS", "nowhere", "model", "manifest.json is missing"),
        ("DATABASE_URL", f"sqlite:///{__file__}/cats", "disk", "is not a folder"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, setting, value, check, words):
    monkeypatch.setenv(setting, value)
    ((failed, finding),) = failures(with_model=check == "model").items()
    assert (failed, words in finding, "a secret" in finding) == (check, True, False)


def test_a_newer_or_damaged_database_is_found():
    whichcat("register", "Chelsea", saved("a.jpg", chelsea()))
    sound = DATABASE.read_bytes()
    with closing(sqlite3.connect(DATABASE)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer whichcat" in failures()["database"]
    for broken in (sound[:-8192] + b"\xff" * 8192, b"not a database" * 99):
        DATABASE.write_bytes(broken)
        assert list(failures()) == ["database"]


def test_a_wrong_password_is_not_shown(monkeypatch, request):
    url = request.getfixturevalue("postgres").new_url()
    monkeypatch.setenv("DATABASE_URL", url.replace(postgres.PASSWORD, "wrong-secret"))
    finding = failures()["database"]
    assert "authentication failed" in finding
    assert "wrong-secret" not in finding


def test_too_little_disk_or_memory_is_found(monkeypatch):
    monkeypatch.setattr(checks, "LEAST_FREE_BYTES", 2 * shutil.disk_usage(".").total)
    monkeypatch.setattr(checks, "usable_memory", lambda: 256 * 2**20)
    assert list(failures()) == ["disk", "machine"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["@whichcat_test_bot", "whichcat's"]),
        ({"TELEGRAM_TOKEN": "1:secret", "DISCORD_TOKEN": "secret"}, ["rejected", "rejected"]),
        ({"DISCORD_READ_PHOTOS": "1"}, ["be reached", "Message Content intent"]),
    ],
)
async def test_tokens_are_tried_and_never_shown(
    spawn, fake_telegram, fake_discord, changes, expected
):
    if "be reached" in expected:
        fake_telegram.refusals["getMe"] = [telegram.RefusalError(502, "Bad Gateway")]
    settings = {
        "TELEGRAM_TOKEN": telegram.TOKEN,
        "TELEGRAM_API_URL": fake_telegram.root,
        "DISCORD_TOKEN": discord.TOKEN,
        "TEST_DISCORD_ROOT": fake_discord.root,
    } | changes
    doctor = await spawn("doctor", "--json", **settings)
    assert await doctor.status() == bool(changes)
    for line, words in zip(doctor.output.splitlines()[-2:], expected, strict=True):
        assert (json.loads(line)["ok"], words in line) == (not changes, True)
    for secret in ("secret", "fake-telegram-token", discord.TOKEN):
        assert secret not in doctor.output
    assert {method for method, _ in fake_telegram.calls} <= {"getMe"}
    assert not fake_discord.syncs
