"""Serves /health and /metrics."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.listening import USUAL_PORT, listening
from bot.monitoring.metrics import Metrics
from core.app import App
from core.errors import SetupError

DATABASE_SECONDS = 3

log = logging.getLogger(__name__)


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
