"""A running bot's chores: preparing galleries, deleting what expires and refreshing pets."""

import asyncio
import logging
import time
from collections.abc import Mapping

from bot.queue.inbox import Inbox
from bot.settings import Settings
from core.app import App
from core.errors import SetupError
from core.lookalikes.catalogues import rescuegroups
from core.lookalikes.catalogues.rescuegroups import RescueGroups, Search
from core.lookalikes.catalogues.starter import STARTER_COMMAND

SECONDS_BETWEEN_CLEANUPS = 60 * 60
SECONDS_TO_CONNECT = 5 * 60
CATALOGUES_LOCK = "catalogues"
SECONDS_BETWEEN_CHECKS = 60 * 60
SECONDS_BETWEEN_REFRESHES = 24 * SECONDS_BETWEEN_CHECKS

log = logging.getLogger(__name__)


async def prepare_galleries(app: App) -> None:
    try:
        await app.naming.embed_all()
        await app.naming.preload()
    except Exception:
        log.exception("The galleries could not be prepared for this model")


async def clean_up_regularly(app: App, platforms_up: Mapping[str, bool]) -> None:
    # A chat that removed the bot may have added it again while it was down.
    for _ in range(SECONDS_TO_CONNECT):
        if all(platforms_up.values()):
            break
        await asyncio.sleep(1)
    while True:
        try:
            await app.delete_expired()
        except Exception:
            log.exception("Expired heads could not be deleted")
        await asyncio.sleep(SECONDS_BETWEEN_CLEANUPS)


def adoptable_pets(settings: Settings, search: Search) -> RescueGroups:
    if not settings.rescuegroups_key:
        raise SetupError(
            "RESCUEGROUPS_KEY is not set. Apply for a key at "
            "https://rescuegroups.org/services/adoptable-pet-data-api/ and put it in .env."
        )
    key = settings.rescuegroups_key.get_secret_value()
    return RescueGroups(str(settings.rescuegroups_api_url), key, search)


async def keep_catalogues(app: App, settings: Settings, inbox: Inbox) -> None:
    if not await app.catalogues.has_pets():
        log.info("Look-alikes have no catalogue yet. For a starter set, run: %s", STARTER_COMMAND)
    while True:
        try:
            if await inbox.peers.try_lock(CATALOGUES_LOCK):
                try:
                    await _refresh_if_due(app, settings)
                finally:
                    await inbox.peers.unlock(CATALOGUES_LOCK)
        except SetupError as error:
            log.warning("The adoptable pets were not refreshed, and stay as they were. %s", error)
        except Exception:
            log.exception("The adoptable pets were not refreshed")
        await asyncio.sleep(SECONDS_BETWEEN_CHECKS)


async def _refresh_if_due(app: App, settings: Settings) -> None:
    # The age is in the database, so a host that restarts daily still refreshes.
    for catalogue in await app.catalogues.all():
        age = time.time() - (catalogue.updated_at or time.time())
        if catalogue.origin.name == rescuegroups.NAME and age >= SECONDS_BETWEEN_REFRESHES:
            search = Search.model_validate(catalogue.origin.options)
            tally = await app.catalogues.update(adoptable_pets(settings, search))
            if not tally.pets:
                raise SetupError("None of the listed photos was usable.")
            log.info("Refreshed the adoptable pets: %d new, %d gone", tally.added, tally.removed)
