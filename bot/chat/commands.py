"""The one table of commands, which drives the help, the menus and the slash commands."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.chat.cats import cats
from bot.chat.exchange import Exchange
from bot.chat.lookalike import lookalike
from bot.chat.register import register
from bot.chat.same import same
from bot.chat.who import who

COMMAND_TEXT = re.compile(
    r"/(?P<name>[a-z0-9_]+)(@(?P<bot>\w+))?(\s+(?P<argument>.*))?", re.I | re.S
)


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    summary: str
    handle: Callable[[Exchange], Awaitable[None]]
    takes_name: bool = False
    photos: int = 0
    """How many it needs at least."""

    @property
    def usage(self) -> str:
        return f"/{self.name} NAME" if self.takes_name else f"/{self.name}"


@dataclass(frozen=True, slots=True)
class Typed:
    command: str | None = None
    argument: str = ""
    bot: str | None = None
    """The bot that a Telegram user names after the command."""


def parse_command(text: str) -> Typed:
    found = COMMAND_TEXT.fullmatch(text.strip())
    return Typed(found["name"].lower(), found["argument"] or "", found["bot"]) if found else Typed()


async def _start(exchange: Exchange) -> None:
    await exchange.reply(
        "Hello! I tell cats apart.\n"
        "First send /register and your cat's name, with 3 or more photos of its face. "
        "Then send me any photo, and I'll say which cat it is.\n"
        "See /help for the rest."
    )


async def _help(exchange: Exchange) -> None:
    lines = [f"{command.usage} - {command.summary}" for command in COMMANDS.values()]
    await exchange.reply("\n".join(["Send me a photo, and I'll say which cat it is.", "", *lines]))


COMMANDS = {
    command.name: command
    for command in (
        Command(
            "register",
            "Teach me a cat from a few photos",
            register,
            takes_name=True,
            photos=1,
        ),
        Command("who", "Say which cat is in a photo", who, photos=1),
        Command("lookalike", "Find pets that look like a person or a pet", lookalike, photos=1),
        Command("same", "Say if two photos show the same cat", same, photos=2),
        Command("cats", "List the cats that I know here", cats),
        Command("start", "Show how to begin", _start),
        Command("help", "List the commands", _help),
    )
}
