"""Connects to Telegram, and keeps its updates coming to the inbox, by polling or by webhook."""

import asyncio
import hmac
import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context
from functools import partial

import telegram
from aiohttp import web
from telegram.error import BadRequest, Conflict, InvalidToken, TelegramError

from bot.chat.commands import COMMANDS
from bot.chat.messages import Message
from bot.queue.account import Account
from bot.queue.inbox import Inbox, digest_of
from bot.queue.waiting import pauses, until_stopped
from bot.telegram.calls import insisting, make_bot
from bot.telegram.channel import TelegramChannel
from bot.telegram.incoming import PLATFORM, from_update
from core.errors import SetupError, StorageError

REJECTED_TOKEN = "Telegram rejected TELEGRAM_TOKEN. Copy the token again from @BotFather."
POLL_SECONDS = 10
LONGEST_RETRY_SECONDS = 10
SECONDS_BETWEEN_BIDS = 1
SHARED_TOKEN = "Another program is using this TELEGRAM_TOKEN. Stop it: a token serves one bot."
SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
UPDATE_KINDS = (
    telegram.Update.MESSAGE,
    telegram.Update.CALLBACK_QUERY,
    telegram.Update.MY_CHAT_MEMBER,
)

log = logging.getLogger(__name__)


class Webhook:
    """Anything but a 2xx makes Telegram post an update again."""

    def __init__(self, application: web.Application, url: str, secret: str) -> None:
        self._url = url
        self._secret = secret
        self._open: tuple[telegram.Bot, Account, Inbox] | None = None
        # A proxy may change the path, and the secret is what counts.
        application.router.add_post("/{path:.*}", self._receive)

    async def listen(self, bot: telegram.Bot, account: Account, inbox: Inbox) -> None:
        """The webhook stays set afterwards, for the other processes and for the next start."""
        self._open = bot, account, inbox
        try:
            await insisting(
                lambda: bot.set_webhook(
                    self._url, allowed_updates=UPDATE_KINDS, secret_token=self._secret
                )
            )
            inbox.metrics.set_platform(PLATFORM, is_up=True)
            await asyncio.Future()
        except BadRequest as error:
            raise SetupError(f"Telegram refused TELEGRAM_WEBHOOK_URL: {error.message}.") from None
        finally:
            self._open = None

    async def _receive(self, request: web.Request) -> web.Response:
        given = request.headers.get(SECRET_HEADER, "")
        if not given.isascii() or not hmac.compare_digest(given, self._secret):
            raise web.HTTPForbidden
        body = await request.read()
        if not self._open:
            raise web.HTTPServiceUnavailable
        bot, account, inbox = self._open
        try:
            update = telegram.Update.de_json(json.loads(body), bot)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise web.HTTPBadRequest(text="That is not a Telegram update.") from error
        try:
            await _take_in(bot, account, inbox, [update])
        except StorageError as error:
            raise web.HTTPServiceUnavailable from error
        return web.Response()


async def run_telegram(
    token: str, api_url: str, inbox: Inbox, stop: asyncio.Event, webhook: Webhook | None = None
) -> None:
    bot = make_bot(token, api_url)

    async def accept(message: Message) -> None:
        # Without the receipt of the message that caused this one.
        await account.tasks.start(inbox.accept(account, {"": message}), Context())

    try:
        await until_stopped(stop, _connect(bot))
        if stop.is_set():
            return
        account = Account(f"{PLATFORM}:{bot.id}", partial(TelegramChannel, bot, accept=accept))
        async with inbox.answering(account):
            log.info("Telegram: ready as @%s", bot.username)
            await until_stopped(stop, (webhook.listen if webhook else _poll)(bot, account, inbox))
    except InvalidToken:
        raise SetupError(REJECTED_TOKEN) from None
    finally:
        await bot.shutdown()


async def _connect(bot: telegram.Bot) -> None:
    await insisting(bot.initialize)
    try:
        await bot.set_my_commands(
            [(command.name, command.summary) for command in COMMANDS.values()]
        )
    except TelegramError as error:
        log.warning("Telegram's command menu could not be set: %s", error)


async def _poll(bot: telegram.Bot, account: Account, inbox: Inbox) -> None:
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
    """Asking for the next updates confirms those before."""
    offset, is_listening, retries = None, False, pauses(LONGEST_RETRY_SECONDS)
    while True:
        # While the database is down, polling goes on, so that people hear why they have to wait.
        with suppress(StorageError):
            if not await inbox.peers.try_lock(lock):
                return
        try:
            if not is_listening:
                await insisting(bot.delete_webhook, tries=1)
            ask = partial(bot.get_updates, offset, timeout=POLL_SECONDS * is_listening)
            updates = await insisting(partial(ask, allowed_updates=UPDATE_KINDS), tries=1)
            await _take_in(bot, account, inbox, updates)
        except InvalidToken:
            raise
        except TelegramError as error:
            inbox.metrics.set_platform(PLATFORM, is_up=False)
            if isinstance(error, Conflict):
                log.error(SHARED_TOKEN)
            else:
                log.warning("Telegram can't be reached (%s). Trying again.", error)
            await asyncio.sleep(next(retries))
        except StorageError:
            await asyncio.sleep(next(retries))
        else:
            # An old offset could confirm new updates, whose ids may start again lower down.
            offset = updates[-1].update_id + 1 if updates else None
            is_listening, retries = True, pauses(LONGEST_RETRY_SECONDS)
            inbox.metrics.set_platform(PLATFORM, is_up=True)


async def _take_in(
    bot: telegram.Bot, account: Account, inbox: Inbox, updates: Sequence[telegram.Update]
) -> None:
    """They may be confirmed once this returns."""
    # The id alone would not do: after an idle week, Telegram starts again at a random one.
    messages = {
        digest_of(update.to_dict()): message
        for update in updates
        if (message := from_update(update, bot.bot))
    }
    if messages:
        await inbox.accept(account, messages)
    for update in updates:
        if update.callback_query:
            account.tasks.start(_stop_spinner(update.callback_query))


async def _stop_spinner(query: telegram.CallbackQuery) -> None:
    # A press made while the bot was down is too old to answer, and still counts.
    with suppress(TelegramError):
        await query.answer()
