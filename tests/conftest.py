import os
from functools import lru_cache
from pathlib import Path

import pytest
from hypothesis import settings

from bot.monitoring import Metrics
from bot.queue import understanding
from bot.queue.inbox import Inbox
from bot.settings import Settings
from core import limits
from core.app import open_app
from core.recognition.vision import Vision
from core.storage.engines.urls import backend_at
from core.storage.tables import metadata
from models.manifest import SHIPPED, ModelFolder
from tests import loopback

pytest_plugins = ["tests.command", "tests.database", "tests.doors", "tests.postgres"]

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
def _isolated(database_url, tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the developer's settings or galleries, or leaves loopback."""
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", database_url)
    from_subprocesses = tmp_path_factory.mktemp("guard") / "violations"
    monkeypatch.setenv("TEST_VIOLATIONS", str(from_subprocesses))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "subprocess_site"), os.pathsep)
    yield
    found = violations + (
        from_subprocesses.read_text().split() if from_subprocesses.exists() else []
    )
    violations.clear()
    assert not found, "a connection left loopback"


@pytest.fixture(scope="session")
def vision():
    """Remembers its answers, because most tests send the same few photos."""
    shipped = Vision(ModelFolder.open(SHIPPED))
    shipped.look = lru_cache(64)(shipped.look)
    shipped.embed_stored = lru_cache(256)(shipped.embed_stored)
    return shipped


@pytest.fixture
async def app(database_url, vision):
    async with open_app(backend_at(database_url), vision) as opened:
        yield opened


@pytest.fixture
async def inbox(app, monkeypatch):
    monkeypatch.setattr(understanding, "QUIET_SECONDS", 0.25)
    async with Inbox(app, Metrics()).running() as opened:
        yield opened


@pytest.fixture
def pass_days(app):
    """Moves the stored dates back, which leaves the libraries' clocks alone, and cleans up."""

    async def move(days):
        async with app.database.writing() as connection:
            for table in metadata.tables.values():
                for column in table.c:
                    if column.name.endswith("_at"):
                        earlier = {column: column - days * limits.SECONDS_A_DAY}
                        await connection.execute(table.update().values(earlier))
        await app.delete_expired()

    return move


@pytest.fixture
def force(app, monkeypatch):
    """Makes every vote from now on end in this way, whatever the weights."""
    never, always = (1e-6,) * 3, (9,) * 3
    outcomes = {
        "match": {"match": always, "near_miss": 9, "near_tie": 0},
        "unsure": {"match": never, "near_miss": 9, "near_tie": 0},
        "tie": {"match": always, "near_miss": 9, "near_tie": 9},
        "unknown": {"match": never, "near_miss": 1e-6},
    }

    async def set_outcome(outcome, **others):
        rules = app.vision.rules.model_copy(update=outcomes[outcome] | others)
        monkeypatch.setattr(app.vision, "rules", rules)
        async with app.database.writing() as connection:
            await connection.exec_driver_sql("UPDATE galleries SET revision = revision + 1")

    return set_outcome
