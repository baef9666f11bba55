"""The tables of commands and buttons. The first drives the help, menus and slash commands."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from bot.chat import actions
from bot.chat.exchange import Exchange
from bot.chat.handlers import (
    cats,
    corrections,
    editing,
    greeting,
    lookalike,
    privacy,
    register,
    settings,
    transfer,
    who,
)
from bot.chat.wording.phrases import SEND_A_PHOTO
from bot.chat.wording.text import BLANK, Text, _, join, sentences, verbatim

COMMAND_TEXT = re.compile(
    r"/(?P<name>[a-z0-9_]+)(@(?P<bot>\w+))?(\s+(?P<argument>.*))?", re.I | re.S
)


@dataclass(frozen=True, slots=True)
class Word:
    """Something typed after a command. Two of them reach it as two lines."""

    name: str
    usage: Text
    description: Text
    is_required: bool = True
    completes: Literal["cats", "archived"] | None = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Files:
    name: str
    description: Text
    least: int = 1
    most: int = 10


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    summary: Text
    handle: Callable[[Exchange], Awaitable[None]]
    words: tuple[Word, ...] = ()
    files: Files | None = None
    is_personal: bool = False
    """Its answer is of no interest to the others, where a platform can hide it from them."""

    @property
    def help(self) -> Text:
        words = join(", ", [word.usage for word in self.words])
        return sentences(verbatim(f"/{self.name}"), words or None, verbatim("-"), self.summary)


@dataclass(frozen=True, slots=True)
class TypedCommand:
    command: str | None = None
    argument: str = ""
    bot: str | None = None
    """The bot that a Telegram user names after the command."""


def parse_command(text: str) -> TypedCommand:
    if found := COMMAND_TEXT.fullmatch(text.strip()):
        return TypedCommand(found["name"].lower(), found["argument"] or "", found["bot"])
    return TypedCommand()


async def _help(exchange: Exchange) -> None:
    opening = SEND_A_PHOTO
    if exchange.message.is_group:
        opening = await greeting.how_photos_arrive(exchange)
    lines = [command.help for command in COMMANDS.values()]
    await exchange.reply(join("\n", [opening, BLANK, *lines]))


async def _show_list(exchange: Exchange, action: actions.ShowList) -> None:
    await LISTS[action.of](exchange, action)


async def _run_command(exchange: Exchange, action: actions.RunCommand) -> None:
    message = exchange.message.with_command(action.command, action.argument)
    await COMMANDS[action.command].handle(replace(exchange, message=message))


NAME = Word("name", _("NAME"), _("The cat's name"), completes="cats")
AMONG = Word(
    "among", _("[cats or dogs]"), _("Only cats, or only dogs"), False, choices=("cats", "dogs")
)
PHOTOS = Files("photo", _("A photo that shows the face"))
COMMANDS = {
    command.name: command
    for command in (
        Command(
            "register", _("Teach me a cat from a few photos"), register.register, (NAME,), PHOTOS
        ),
        Command("who", _("Say which cat is in a photo"), who.who, files=PHOTOS),
        Command(
            "lookalike",
            _("Find pets that look like a person or a pet"),
            lookalike.lookalike,
            (AMONG,),
            Files("photo", _("A selfie or a pet's photo"), most=1),
        ),
        Command(
            "same",
            _("Say if two photos show the same cat"),
            who.same,
            files=replace(PHOTOS, least=2, most=2),
        ),
        Command("cats", _("Show the cats that I know here"), cats.cats),
        Command("cat", _("Show a cat's photos, to remove or move one"), cats.one_cat, (NAME,)),
        Command("seen", _("List when each cat was last seen"), cats.seen),
        Command(
            "rename",
            _("Give a cat a new name"),
            editing.rename,
            (NAME, Word("new_name", _("NEW NAME"), _("Its new name"))),
        ),
        Command(
            "merge",
            _("Join two names that are one cat; the second stays"),
            editing.merge,
            (NAME, Word("other", _("OTHER"), _("The name that stays"), completes="cats")),
        ),
        Command("archive", _("Set aside a cat that has left"), editing.archive, (NAME,)),
        Command(
            "restore",
            _("Bring back an archived cat"),
            editing.restore,
            (Word("name", _("[NAME]"), _("The cat's name"), False, completes="archived"),),
        ),
        Command("forget", _("Drop a cat and its photos"), editing.forget, (NAME,)),
        Command("undo", _("Undo the last change"), editing.undo),
        Command("history", _("List recent changes, to undo any of them"), editing.history),
        Command(
            "import",
            _("Add cats from a zip"),
            transfer.import_zips,
            files=Files("zip", _("A zip with a folder for each cat, or an export")),
        ),
        Command("export", _("Get the gallery as a zip"), transfer.export, is_personal=True),
        Command(
            "settings",
            _("Choose when I answer and who may change things"),
            settings.settings,
            is_personal=True,
        ),
        Command("privacy", _("See what I store, or delete it"), privacy.privacy, is_personal=True),
        Command("start", _("Show how to begin"), greeting.start),
        Command("help", _("List the commands"), _help, is_personal=True),
    )
}
LISTS: dict[str, Callable[[Exchange, actions.ShowList], Awaitable[None]]] = {
    "cats": cats.cats,
    "archived": cats.archived,
    "seen": cats.seen,
    "history": editing.history,
}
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
    actions.Undo: editing.undo,
    actions.Configure: settings.configure,
    actions.Erase: privacy.erase,
    actions.FindLookalikes: lookalike.find_lookalikes,
    actions.MoreLookalikes: lookalike.more_lookalikes,
    actions.FetchStarter: lookalike.fetch_starter,
}
