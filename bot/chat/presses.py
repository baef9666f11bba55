"""Sends each button's action to its handler."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from bot.chat import actions
from bot.chat.commands import COMMANDS
from bot.chat.exchange import Exchange
from bot.chat.handlers import (
    cats,
    corrections,
    history,
    lookalike,
    lookalike_starter,
    privacy,
    seen,
    settings,
    who,
)

LISTS = {
    "cats": cats.page_of_cats,
    "archived": cats.page_of_archived,
    "seen": seen.page_of_sightings,
    "history": history.page_of_history,
}


async def press(exchange: Exchange, button: int) -> None:
    action = await exchange.pressed(button)
    await HANDLERS[type(action)](exchange, action)


async def _show_list(exchange: Exchange, action: actions.ShowList) -> None:
    await LISTS[action.of](exchange, action)


async def _run_command(exchange: Exchange, action: actions.RunCommand) -> None:
    message = exchange.message.with_command(action.command, action.argument)
    await COMMANDS[action.command].handle(replace(exchange, message=message))


HANDLERS: dict[type, Callable[[Exchange, Any], Awaitable[None]]] = {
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
    actions.FetchStarter: lookalike_starter.fetch_starter,
}
