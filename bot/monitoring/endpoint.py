"""Serves /health and /metrics."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.listening import USUAL_PORT, listening
from bot.monitoring.health import health_of
from bot.monitoring.metrics import Metrics
from core.errors import SetupError
from core.storage.database import Database

log = logging.getLogger(__name__)


def monitoring_application(database: Database, metrics: Metrics) -> web.Application:
    """More routes can be added until it is served."""

    async def health(_request: web.Request) -> web.Response:
        found = await health_of(database, metrics.platforms)
        return web.json_response(found, status=503 if found["status"] == "down" else 200)

    application = web.Application()
    application.add_routes(
        [
            web.get("/health", health),
            web.get("/healthz", health),
            web.get("/metrics", make_aiohttp_handler(metrics.registry)),
        ]
    )
    return application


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
