import os
from pathlib import Path

import pytest
from hypothesis import settings

from bot.chat import albums
from bot.chat.inbox import Inbox
from bot.settings import Settings
from core.app import open_app
from core.vision import Vision
from models.manifest import SHIPPED, ModelFolder
from tests import loopback

pytest_plugins = ["tests.command", "tests.doors"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

violations = []
loopback.guard(violations.append)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _isolated(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the developer's settings or galleries, or leaves loopback."""
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path / 'whichcat.sqlite3'}")
    from_subprocesses = tmp_path_factory.mktemp("guard") / "violations"
    monkeypatch.setenv("TEST_VIOLATIONS", str(from_subprocesses))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "subprocess_site"))
    yield
    found = violations + (
        from_subprocesses.read_text().split() if from_subprocesses.exists() else []
    )
    violations.clear()
    assert not found, "a connection left loopback"


@pytest.fixture(scope="session")
def vision():
    return Vision(ModelFolder.open(SHIPPED))


@pytest.fixture
async def app(tmp_path, vision):
    async with open_app(tmp_path / "whichcat.sqlite3", vision) as opened:
        yield opened


@pytest.fixture
def inbox(app, monkeypatch):
    monkeypatch.setattr(albums, "QUIET_SECONDS", 0.25)
    return Inbox(app)
