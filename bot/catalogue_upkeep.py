"""What a running bot does for its catalogues: it keeps the adoptable pets current."""

import asyncio
import logging
import time

from bot.settings import Settings
from core.app import App
from core.catalogues import rescuegroups
from core.catalogues.rescuegroups import RescueGroups, Search
from core.catalogues.starter import STARTER_COMMAND
from core.errors import SetupError
from core.storage.peers import Peers

LOCK = "catalogues"
SECONDS_BETWEEN_CHECKS = 60 * 60
SECONDS_BETWEEN_REFRESHES = 24 * SECONDS_BETWEEN_CHECKS

log = logging.getLogger(__name__)


def adoptable_pets(settings: Settings, search: Search) -> RescueGroups:
    if not settings.rescuegroups_key:
        raise SetupError(
            "RESCUEGROUPS_KEY is not set. Apply for a key at "
            "https://rescuegroups.org/services/adoptable-pet-data-api/ and put it in .env."
        )
    key = settings.rescuegroups_key.get_secret_value()
    return RescueGroups(str(settings.rescuegroups_api_url), key, search)


async def keep_catalogues(app: App, settings: Settings, peers: Peers) -> None:
    if not await app.catalogues.has_pets():
        log.info("Look-alikes have no catalogue yet. For a starter set, run: %s", STARTER_COMMAND)
    while True:
        try:
            if await peers.try_lock(LOCK):
                try:
                    await _refresh_if_due(app, settings)
                finally:
                    await peers.unlock(LOCK)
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
            change = await app.catalogues.update(adoptable_pets(settings, search))
            if not change.pets:
                raise SetupError("None of the listed photos was usable.")
            log.info("Refreshed the adoptable pets: %d new, %d gone", change.added, change.removed)
