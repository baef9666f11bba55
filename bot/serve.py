"""Runs the adapters in one process until a signal stops them."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from bot.catalogue_upkeep import keep_catalogues
from bot.chat.inbox import Inbox
from bot.monitoring.endpoint import monitoring, monitoring_application
from bot.monitoring.metrics import Metrics
from bot.settings import Settings
from core.app import App
from core.errors import SetupError

# Procfile hosts kill a process 30 seconds after asking it to stop.
SECONDS_TO_FINISH = 25
SECONDS_BETWEEN_CLEANUPS = 60 * 60

Adapter = Callable[[Inbox, asyncio.Event], Awaitable[None]]
"""Runs until the event is set, then stops taking messages and drains the inbox."""

log = logging.getLogger(__name__)


async def serve(app: App, settings: Settings, port: int | None) -> bool:
    """Returns whether a signal, and not the failure of every adapter, ended it."""
    port = settings.port if port is None else port
    metrics = Metrics()
    async with AsyncExitStack() as stack:
        if settings.telegram_token or settings.discord_token:
            application = monitoring_application(app.database, metrics)
            await stack.enter_async_context(
                monitoring(application, settings.listening_address, port)
            )
        return await _serve(app, settings, port, metrics)


async def _serve(app: App, settings: Settings, port: int | None, metrics: Metrics) -> bool:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await app.worker.run(app.vision.load)
    await app.worker.run(app.lookalikes.load)
    log.info("Galleries are stored in %s", settings.database.label)

    inbox = Inbox(app)
    cleanup = asyncio.create_task(_clean_up_regularly(app))
    upkeep = asyncio.create_task(keep_catalogues(app, settings))
    embedding = asyncio.create_task(_embed_stored_photos(app))
    adapters = asyncio.gather(
        *(
            _run(name, adapter, inbox, stop, metrics)
            for name, adapter in _adapters(settings, port).items()
        )
    )
    deadline = asyncio.create_task(_give_up_after_stop(stop, adapters))
    with suppress(asyncio.CancelledError):
        await adapters
    chores = cleanup, upkeep, embedding, deadline
    for task in chores:
        task.cancel()
    await asyncio.wait(chores)
    await app.catalogues.starter.stop()
    return stop.is_set()


def _adapters(settings: Settings, port: int | None) -> dict[str, Adapter]:
    # Each platform's library costs memory, so only those in use are imported.
    adapters: dict[str, Adapter] = {}
    if settings.telegram_token:
        from bot.telegram.adapter import run_telegram

        token = settings.telegram_token.get_secret_value()
        adapters["telegram"] = partial(run_telegram, token, str(settings.telegram_api_url))
    if settings.discord_token:
        from bot.discord.adapter import run_discord

        token = settings.discord_token.get_secret_value()
        adapters["discord"] = partial(run_discord, token, settings.discord_read_photos)
    if not adapters:
        from bot.web.adapter import run_page

        adapters["page"] = partial(run_page, port)
    return adapters


async def _run(
    name: str, adapter: Adapter, inbox: Inbox, stop: asyncio.Event, metrics: Metrics
) -> None:
    """One platform's failure leaves the other running."""
    metrics.set_platform(name, is_up=True)
    try:
        await adapter(inbox, stop)
    except SetupError as error:
        log.error("%s", error)
    except Exception:
        log.exception("An adapter stopped")
    finally:
        metrics.set_platform(name, is_up=False)


async def _give_up_after_stop(stop: asyncio.Event, adapters: asyncio.Future[list[None]]) -> None:
    await stop.wait()
    log.info("Stopping once the waiting messages are answered")
    await asyncio.sleep(SECONDS_TO_FINISH)
    log.warning("Some messages were still waiting after %d seconds", SECONDS_TO_FINISH)
    adapters.cancel()


async def _embed_stored_photos(app: App) -> None:
    try:
        await app.naming.embed_all()
    except Exception:
        log.exception("The stored photos could not be embedded for this model")


async def _clean_up_regularly(app: App) -> None:
    while True:
        try:
            await app.delete_expired()
        except Exception:
            log.exception("Expired heads could not be deleted")
        await asyncio.sleep(SECONDS_BETWEEN_CLEANUPS)
