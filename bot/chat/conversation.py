"""Decides what a message asks for, and turns whatever goes wrong into words."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from bot.chat import actions
from bot.chat.allowance import PhotoAllowance
from bot.chat.commands import COMMANDS
from bot.chat.exchange import Exchange
from bot.chat.handlers import (
    cats,
    corrections,
    history,
    lookalike,
    privacy,
    seen,
    settings,
    who,
)
from bot.chat.handlers.greeting import greet
from bot.chat.messages import Event, Message, UploadRefusedError
from bot.chat.wording.errors import explain
from bot.chat.wording.notices import NO_UPLOADS
from bot.chat.wording.text import _, sentences
from core.app import App
from core.errors import StorageError, WhichcatError

UNKNOWN_COMMAND = _("I don't know that command.")
LISTS: dict[str, Callable[[Exchange, actions.ShowList], Awaitable[None]]] = {
    "cats": cats.cats,
    "archived": cats.archived,
    "seen": seen.seen,
    "history": history.history,
}


class Conversation:
    def __init__(self, app: App) -> None:
        self._app = app
        self._allowance = PhotoAllowance()

    async def answer(self, exchange: Exchange) -> None:
        """Leaves a `StorageError` to the caller, who may try again."""
        message = exchange.message
        try:
            if await self._is_welcome(message):
                self._allowance.spend(message, time.monotonic())
                await self._route(exchange)
        except UploadRefusedError:
            await exchange.reply(NO_UPLOADS)
        except StorageError:
            raise
        except WhichcatError as error:
            if message.is_for_bot:
                await exchange.reply(explain(error))

    async def _is_welcome(self, message: Message) -> bool:
        if message.is_for_bot or not message.photos:
            return True
        return (await self._app.galleries.settings(message.gallery)).answers_unasked

    async def _route(self, exchange: Exchange) -> None:
        message = exchange.message
        if message.event is Event.JOINED and message.is_group:
            await greet(exchange)
        elif message.button is not None:
            action = await exchange.pressed(message.button)
            await BUTTONS[type(action)](exchange, action)
        elif message.command in COMMANDS:
            await COMMANDS[message.command].handle(exchange)
        elif message.photos and not message.command:
            await COMMANDS["who"].handle(exchange)
        elif message.is_for_bot:
            puzzle = UNKNOWN_COMMAND if message.command else _("I only understand photos.")
            advice = _("Send me a cat's photo, or see /help for what I can do.")
            await exchange.reply(sentences(puzzle, advice))


async def _show_list(exchange: Exchange, action: actions.ShowList) -> None:
    await LISTS[action.of](exchange, action)


async def _run_command(exchange: Exchange, action: actions.RunCommand) -> None:
    message = exchange.message.with_command(action.command, action.argument)
    await COMMANDS[action.command].handle(replace(exchange, message=message))


BUTTONS: dict[type, Callable[[Exchange, Any], Awaitable[None]]] = {
    actions.GiveHead: corrections.give_head,
    actions.NameHead: corrections.name_head,
    actions.PickCat: corrections.pick_cat,
    actions.WrongCat: corrections.wrong_cat,
    actions.ShowFace: who.show_face,
    actions.ShowList: _show_list,
    actions.ShowCat: cats.show_cat,
    actions.ShowPhoto: cats.show_photo,
    actions.RemovePhoto: cats.remove_photo,
    actions.RunCommand: _run_command,
    actions.Undo: history.undo,
    actions.Configure: settings.configure,
    actions.Erase: privacy.erase,
    actions.FindLookalikes: lookalike.find_lookalikes,
    actions.MoreLookalikes: lookalike.more_lookalikes,
    actions.FetchStarter: lookalike.fetch_starter,
}
