from pathlib import Path

import pytest

from bot.settings import Settings
from core.errors import SetupError


@pytest.mark.parametrize(
    "text",
    [
        "TELEGRAM_TOKEN=1:a\n",
        "\ufeffTELEGRAM_TOKEN=1:a\r\nDISCORD_TOKEN=\r\n",
        'export TELEGRAM_TOKEN = " 1:a "  # from BotFather\nOTHER=1',
        "telegram_token='1:a'",
    ],
)
def test_env_files_as_people_save_them(text):
    Path(".env").write_bytes(text.encode())
    assert Settings.load().secrets == ["1:a"]


def test_the_example_file_changes_nothing():
    defaults = Settings.load()
    Path(".env").write_bytes((Path(__file__).parents[2] / ".env.example").read_bytes())
    assert Settings.load() == defaults


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("TELEGRAM_TOKEN=\u201csecret\u201d".encode(), "TELEGRAM_TOKEN is wrong"),
        (b"DISCORD_READ_PHOTOS=maybe", "DISCORD_READ_PHOTOS is wrong"),
        (b"DATABASE_URL=mysql://me:secret@host/cats", "DATABASE_URL is wrong"),
        ("TELEGRAM_TOKEN=secret".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_setting_is_named_but_not_shown(content, words, monkeypatch):
    monkeypatch.delenv("DATABASE_URL")
    Path(".env").write_bytes(content)
    with pytest.raises(SetupError, match=words) as raised:
        Settings.load()
    assert "secret" not in str(raised.value)
