"""What a host can ask a running bot over HTTP: its health and its metrics."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from enum import StrEnum

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.listening import USUAL_PORT, listening
from core.app import App
from core.errors import SetupError

PAGE = "page"
SECONDS_TO_ANSWER = 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300
DATABASE_SECONDS = 3

log = logging.getLogger(__name__)


class Outcome(StrEnum):
    ANSWERED = "answered"
    BUSY = "busy"
    FAILED = "failed"
    DROPPED = "dropped"
    WITHDRAWN = "withdrawn"


class Metrics:
    """A label is a fixed word, never a chat, person or cat."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.platforms: dict[str, bool] = {}
        self._platform_up = Gauge(
            "whichcat_platform_up",
            "Whether messages from this platform reach the bot",
            ["platform"],
            registry=self.registry,
        )
        self.waiting = Gauge(
            "whichcat_messages_waiting",
            "Messages stored and not yet answered, in all processes together",
            registry=self.registry,
        )
        self._messages = Counter(
            "whichcat_messages",
            "Messages by what became of them. An album that was answered counts once",
            ["platform", "outcome"],
            registry=self.registry,
        )
        self._answer_time = Histogram(
            "whichcat_answer_seconds",
            "From a message's arrival to the end of its answer",
            ["platform"],
            registry=self.registry,
            buckets=SECONDS_TO_ANSWER,
        )

    def count(self, account: str | None, outcome: Outcome, seconds: float | None = None) -> None:
        platform = account.partition(":")[0] if account else PAGE
        self._messages.labels(platform, outcome).inc()
        if seconds is not None:
            self._answer_time.labels(platform).observe(seconds)

    def set_platform(self, platform: str, is_up: bool) -> None:
        self.platforms[platform] = is_up
        self._platform_up.labels(platform).set(is_up)


def monitoring_application(app: App, metrics: Metrics) -> web.Application:
    """More routes can be added until it is served."""

    async def health(_request: web.Request) -> web.Response:
        has_database, platforms = await _has_database(app), metrics.platforms
        # A restart would not bring a lost platform back, and would interrupt the other.
        status = "ok" if all(platforms.values()) else "degraded"
        if not has_database or not any(platforms.values()):
            status = "down"
        found = {"status": status, "database": has_database, "platforms": platforms}
        return web.json_response(found, status=503 if status == "down" else 200)

    application = web.Application()
    application.router.add_get("/health", health)
    application.router.add_get("/healthz", health)
    application.router.add_get("/metrics", make_aiohttp_handler(metrics.registry))
    return application


async def _has_database(app: App) -> bool:
    try:
        async with asyncio.timeout(DATABASE_SECONDS):
            # Any small query will do.
            await app.galleries.settings("")
    except Exception as error:
        log.warning("The database failed a health check: %s", type(error).__name__)
        return False
    return True


@asynccontextmanager
async def monitoring(
    application: web.Application, host: str, port: int | None
) -> AsyncIterator[None]:
    """A port that was asked for must open. Without one, the usual port is used if it is free."""
    async with AsyncExitStack() as stack:
        try:
            address = await stack.enter_async_context(
                listening(application, host, USUAL_PORT if port is None else port)
            )
            log.info("Health and metrics: %shealth and %smetrics", address, address)
        except SetupError as error:
            if port is not None:
                raise
            log.info("Going on without health and metrics. %s", error)
        yield
