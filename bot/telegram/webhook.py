"""Takes the updates that Telegram posts. Anything but a 2xx makes it post them again."""

import asyncio
import hmac
import json

import telegram
from aiohttp import web
from telegram.error import BadRequest

from bot.queue.account import Account
from bot.queue.inbox import Inbox
from bot.telegram.calls import insisting
from bot.telegram.incoming import PLATFORM
from bot.telegram.intake import UPDATE_KINDS, take_in
from core.errors import SetupError, StorageError

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


class Webhook:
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
            await take_in(bot, account, inbox, [update])
        except StorageError as error:
            raise web.HTTPServiceUnavailable from error
        return web.Response()
