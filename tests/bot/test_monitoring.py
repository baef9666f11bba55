import re
import socket

import aiohttp
import pytest
from aiohttp.test_utils import TestClient, TestServer
from prometheus_client.parser import text_string_to_metric_families

from bot import monitoring
from bot.monitoring import Metrics
from bot.settings import Settings
from core.errors import SetupError
from tests.command import eventually
from tests.fakes import telegram


async def health(app, **platforms):
    metrics = Metrics()
    for platform, is_up in platforms.items():
        metrics.set_platform(platform, is_up)
    application = monitoring.monitoring_application(app, metrics)
    async with TestClient(TestServer(application)) as client:
        response = await client.get("/health")
        return response.status, (await response.json())["status"]


async def test_health_follows_the_platforms_and_the_database(app):
    assert await health(app) == (503, "down")
    assert await health(app, telegram=True, discord=True) == (200, "ok")
    assert await health(app, telegram=False, discord=True) == (200, "degraded")
    assert await health(app, telegram=False, discord=False) == (503, "down")
    async with app.database.writing() as connection:
        await connection.exec_driver_sql("ALTER TABLE galleries RENAME TO lost")
    assert await health(app, telegram=True) == (503, "down")


async def test_only_a_port_that_was_asked_for_must_open(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(monitoring, "USUAL_PORT", port)
        async with monitoring.monitoring(aiohttp.web.Application(), "127.0.0.1", None):
            pass
        with pytest.raises(SetupError, match=f"Port {port} is in use"):
            async with monitoring.monitoring(aiohttp.web.Application(), "127.0.0.1", port):
                pass


def test_the_port_is_private_unless_the_host_opens_it(monkeypatch):
    assert Settings.load().listening_address == "127.0.0.1"
    monkeypatch.setenv("PORT", "5000")
    assert Settings.load().listening_address == "0.0.0.0"
    monkeypatch.setenv("WHICHCAT_HOST", "::1")
    assert Settings.load().listening_address == "::1"


async def test_a_bot_serves_health_and_metrics_that_name_nobody(spawn, fake_telegram):
    server = await spawn(
        "serve",
        TELEGRAM_TOKEN=telegram.TOKEN,
        TELEGRAM_API_URL=fake_telegram.root,
        PORT="0",
        WHICHCAT_HOST="127.0.0.1",
    )
    fake_telegram.push_album(987654321987, "/register Mochi", [])
    await eventually(lambda: fake_telegram.sent)
    async with aiohttp.ClientSession(re.search(r"(http://\S+)health", server.output)[1]) as client:
        assert (await (await client.get("health")).json())["status"] == "ok"
        text = await (await client.get("metrics")).text()
        assert (await client.post("messages")).status == 404
    families = {family.name: family for family in text_string_to_metric_families(text)}
    (up,) = families["whichcat_platform_up"].samples
    assert (up.labels, up.value) == ({"platform": "telegram"}, 1)
    assert not re.search("987654321987|Mochi|fake-telegram-token", text)
