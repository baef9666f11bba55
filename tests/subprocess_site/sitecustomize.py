"""Python runs this at the start of each subprocess of a test."""

import os
import runpy
from pathlib import Path


def record(host):
    with Path(os.environ["TEST_VIOLATIONS"]).open("a") as file:
        print(host, file=file)


runpy.run_path(str(Path(__file__).parents[1] / "loopback.py"))["guard"](record)

if root := os.environ.get("TEST_DISCORD_ROOT"):
    import discord
    import yarl

    discord.http.Route.BASE = f"{root}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{root}/gateway").with_scheme("ws")

if seconds := os.environ.get("TEST_ALBUM_SECONDS"):
    from bot.queue import understanding

    understanding.QUIET_SECONDS = float(seconds)
