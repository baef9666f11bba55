"""Decides what a message asks for, and turns whatever goes wrong into words."""

import time
from collections import deque

from bot.chat.actions import STORED_ACTION
from bot.chat.commands import BUTTONS, COMMANDS
from bot.chat.exchange import Exchange
from bot.chat.handlers.greeting import greet
from bot.chat.messages import Event, Message, UploadRefusedError
from bot.chat.wording.errors import NO_UPLOADS, explain
from bot.chat.wording.text import _, sentences
from core import limits
from core.errors import StorageError, TooManyPhotosError, WhichcatError

WINDOW_SECONDS = 60
UNKNOWN_COMMAND = _("I don't know that command.")


class PhotoAllowance:
    """The limit on one person's photos a minute in a chat."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, tuple[str, str]]] = deque()

    def spend(self, message: Message, now: float) -> None:
        while self._recent and self._recent[0][0] <= now - WINDOW_SECONDS:
            self._recent.popleft()
        person = message.gallery, message.sender
        spent = sum(sender == person for _time, sender in self._recent)
        if spent + len(message.photos) > limits.PHOTOS_A_MINUTE:
            raise TooManyPhotosError
        self._recent += [(now, person)] * len(message.photos)


async def answer(exchange: Exchange, allowance: PhotoAllowance) -> None:
    """Leaves a `StorageError` to the caller, who may try again."""
    message = exchange.message
    try:
        if await _is_welcome(exchange):
            allowance.spend(message, time.monotonic())
            await _route(exchange)
    except UploadRefusedError:
        await exchange.reply(NO_UPLOADS)
    except StorageError:
        raise
    except WhichcatError as error:
        if message.is_for_bot:
            await exchange.reply(explain(error))


async def _is_welcome(exchange: Exchange) -> bool:
    if exchange.message.is_for_bot or not exchange.photos:
        return True
    return (await exchange.app.galleries.settings(exchange.gallery)).answers_unasked


async def _route(exchange: Exchange) -> None:
    message = exchange.message
    if message.event is Event.JOINED and message.is_group:
        await greet(exchange)
    elif message.button is not None:
        stored = await exchange.app.conversations.button_action(message.gallery, message.button)
        action = STORED_ACTION.validate_python(stored)
        await BUTTONS[type(action)](exchange, action)
    elif message.command in COMMANDS:
        await COMMANDS[message.command].handle(exchange)
    elif message.photos and not message.command:
        await COMMANDS["who"].handle(exchange)
    elif message.is_for_bot:
        puzzle = UNKNOWN_COMMAND if message.command else _("I only understand photos.")
        advice = _("Send me a cat's photo, or see /help for what I can do.")
        await exchange.reply(sentences(puzzle, advice))
