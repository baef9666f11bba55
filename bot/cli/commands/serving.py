"""The command that runs the bot."""

import asyncio

from bot import logs
from bot.cli.running import open_vision, reporting
from bot.serve import serve
from bot.settings import Settings
from core.app import open_app


def run_server(port: int | None) -> None:
    async def with_app(settings: Settings) -> bool:
        async with open_app(settings.database, open_vision(settings), logs.log_progress) as app:
            return await serve(app, settings, port)

    with reporting(as_json=False) as report:
        report.progress.stop()
        settings = Settings.load()
        settings.require_lasting_storage()
        logs.start_logging(settings.secrets)
        report.has_failed = not asyncio.run(with_app(settings))
