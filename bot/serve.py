"""Runs the adapters in one process until a signal stops them."""

import asyncio
import gc
import logging
import signal
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from aiohttp import web

from bot import upkeep
from bot.listening import USUAL_PORT
from bot.monitoring import PAGE, Metrics, monitoring, monitoring_application
from bot.queue.inbox import Inbox
from bot.queue.waiting import Tasks
from bot.settings import Settings
from bot.web.adapter import run_page
from core.app import App
from core.errors import SetupError
from core.memory import return_free_pages

# Procfile hosts kill a process 30 seconds after asking it to stop.
SECONDS_TO_FINISH = 25

Adapter = Callable[[Inbox, asyncio.Event], Awaitable[None]]
"""Runs until the event is set, then stops taking messages and answers those that it has."""

log = logging.getLogger(__name__)


async def serve(app: App, settings: Settings, port: int | None) -> bool:
    """Returns whether a signal, and not the failure of every adapter, ended it."""
    port = settings.port if port is None else port
    if port is None and settings.telegram_webhook_url:
        port = USUAL_PORT
    metrics = Metrics()
    application = monitoring_application(app, metrics)
    adapters = _platform_adapters(settings, application)
    async with AsyncExitStack() as stack:
        if adapters:
            await stack.enter_async_context(
                monitoring(application, settings.listening_address, port)
            )
        else:
            adapters = {PAGE: partial(run_page, port)}
        inbox = await stack.enter_async_context(Inbox(app, metrics).running())
        return await _run_all(app, settings, adapters, inbox)


async def get_ready(app: App) -> None:
    await app.worker.run(app.vision.load)
    await app.worker.run(app.lookalikes.load)
    # A full collection that walks all the libraries' objects stops every chat for a tenth of a
    # second, so the collector is told to pass over what is loaded by now.
    gc.collect()
    gc.freeze()
    return_free_pages()


async def _run_all(
    app: App, settings: Settings, adapters: dict[str, Adapter], inbox: Inbox
) -> bool:
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    await get_ready(app)
    log.info("Galleries are stored in %s", settings.database.label)

    for name in adapters:
        # The others say when they have connected.
        inbox.metrics.set_platform(name, is_up=name == PAGE)
    running = asyncio.gather(*(_run(*named, inbox, stop) for named in adapters.items()))
    chores = Tasks()
    chores.start(upkeep.clean_up_regularly(app, inbox.metrics.platforms))
    chores.start(upkeep.keep_catalogues(app, settings, inbox))
    chores.start(upkeep.prepare_galleries(app))
    chores.start(_give_up_after_stop(stop, running))
    with suppress(asyncio.CancelledError):
        await running
    await chores.cancel()
    await app.catalogues.starter.stop()
    return stop.is_set()


def _platform_adapters(settings: Settings, application: web.Application) -> dict[str, Adapter]:
    # Each platform's library costs memory, so only those in use are imported.
    adapters: dict[str, Adapter] = {}
    if settings.telegram_token:
        from bot.telegram.adapter import Webhook, run_telegram

        token, webhook = settings.telegram_token.get_secret_value(), None
        if (url := settings.telegram_webhook_url) and (secret := settings.telegram_webhook_secret):
            webhook = Webhook(application, str(url), secret.get_secret_value())
        api_url = str(settings.telegram_api_url)
        adapters["telegram"] = partial(run_telegram, token, api_url, webhook=webhook)
    if settings.discord_token:
        from bot.discord.shards import run_discord

        token = settings.discord_token.get_secret_value()
        adapters["discord"] = partial(
            run_discord, token, settings.discord_read_photos, shards=settings.discord_shards
        )
    return adapters


async def _run(name: str, adapter: Adapter, inbox: Inbox, stop: asyncio.Event) -> None:
    """One platform's failure leaves the other running."""
    try:
        await adapter(inbox, stop)
    except SetupError as error:
        log.error("%s", error)
    except Exception:
        log.exception("An adapter stopped")
    finally:
        inbox.metrics.set_platform(name, is_up=False)


async def _give_up_after_stop(stop: asyncio.Event, adapters: asyncio.Future[list[None]]) -> None:
    await stop.wait()
    log.info("Stopping once the waiting messages are answered")
    await asyncio.sleep(SECONDS_TO_FINISH)
    log.warning("Some messages were still waiting after %d seconds", SECONDS_TO_FINISH)
    adapters.cancel()
