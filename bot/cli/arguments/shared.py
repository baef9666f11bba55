"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from bot.chat.platforms import LOCAL

Photos = Annotated[list[str], typer.Argument(metavar="PHOTO...", show_default=False)]
Folder = Annotated[Path, typer.Argument(exists=True, file_okay=False, show_default=False)]
Gallery = Annotated[
    str, typer.Option(metavar="KEY", help="telegram:CHAT_ID, discord:SERVER_ID or any other name.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Force = Annotated[bool, typer.Option("--force", help="Also store the heads that are in doubt.")]
All = Annotated[bool, typer.Option("--all", help="The whole backup: every gallery and catalogue.")]


def means_all(everything: bool, gallery: str) -> bool:
    if everything and gallery != LOCAL:
        raise typer.BadParameter("give either --all or --gallery")
    return everything
