"""Asks Telegram for updates. Asking for the next ones confirms those before."""

import asyncio
import logging
from contextlib import suppress
from functools import partial

import telegram
from telegram.error import Conflict, InvalidToken, TelegramError

from bot.queue.account import Account
from bot.queue.inbox import Inbox
from bot.queue.waiting import pauses
from bot.telegram.calls import insisting
from bot.telegram.incoming import PLATFORM
from bot.telegram.intake import UPDATE_KINDS, take_in
from core.errors import StorageError

POLL_SECONDS = 10
LONGEST_RETRY_SECONDS = 10
SECONDS_BETWEEN_BIDS = 1

log = logging.getLogger(__name__)


async def poll(bot: telegram.Bot, account: Account, inbox: Inbox) -> None:
    """Telegram allows one poller. The other processes only answer, until that one ends."""
    lock, has_stood_by = f"{PLATFORM}:{bot.id}", False
    try:
        while True:
            with suppress(StorageError):
                if await inbox.peers.try_lock(lock):
                    await _poll_while_locked(bot, account, inbox, lock)
                inbox.metrics.set_platform(PLATFORM, is_up=True)
                if not has_stood_by:
                    log.info("Telegram: another process polls, and this one helps to answer")
                    has_stood_by = True
            await asyncio.sleep(SECONDS_BETWEEN_BIDS)
    finally:
        await inbox.peers.unlock(lock)


async def _poll_while_locked(bot: telegram.Bot, account: Account, inbox: Inbox, lock: str) -> None:
    offset, is_listening, retries = None, False, pauses(LONGEST_RETRY_SECONDS)
    while await _keeps_lock(inbox, lock):
        try:
            if not is_listening:
                await insisting(bot.delete_webhook, tries=1)
            ask = partial(bot.get_updates, offset, timeout=POLL_SECONDS * is_listening)
            updates = await insisting(partial(ask, allowed_updates=UPDATE_KINDS), tries=1)
            await take_in(bot, account, inbox, updates)
        except InvalidToken:
            raise
        except TelegramError as error:
            inbox.metrics.set_platform(PLATFORM, is_up=False)
            _report(error)
            await asyncio.sleep(next(retries))
        except StorageError:
            await asyncio.sleep(next(retries))
        else:
            # An old offset could confirm new updates, whose ids may start again lower down.
            offset = updates[-1].update_id + 1 if updates else None
            is_listening, retries = True, pauses(LONGEST_RETRY_SECONDS)
            inbox.metrics.set_platform(PLATFORM, is_up=True)


async def _keeps_lock(inbox: Inbox, lock: str) -> bool:
    """While the database is down, polling goes on, so that people hear why they have to wait."""
    with suppress(StorageError):
        return await inbox.peers.try_lock(lock)
    return True


def _report(error: TelegramError) -> None:
    if isinstance(error, Conflict):
        log.error("Another program is using this TELEGRAM_TOKEN. Stop it: a token serves one bot.")
    else:
        log.warning("Telegram can't be reached (%s). Trying again.", error)
