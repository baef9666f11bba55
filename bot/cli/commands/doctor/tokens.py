"""Asks each platform whose token it is. No update is taken, and no gateway session is opened."""

import asyncio

from bot.settings import Settings
from core.errors import SetupError

PATIENCE_SECONDS = 15


async def check_telegram(settings: Settings) -> str:
    if not settings.telegram_token:
        return "TELEGRAM_TOKEN is not set."
    import telegram

    from bot.telegram.adapter import REJECTED_TOKEN
    from bot.telegram.calls import make_bot

    bot = make_bot(settings.telegram_token.get_secret_value(), str(settings.telegram_api_url))
    try:
        await bot.initialize()
    except telegram.error.InvalidToken:
        raise SetupError(REJECTED_TOKEN) from None
    except telegram.error.TelegramError as error:
        raise SetupError(f"Telegram can't be reached: {error}") from None
    finally:
        await bot.shutdown()
    privacy = "off" if bot.can_read_all_group_messages else "on"
    return f"The token is @{bot.username}'s. Its privacy mode is {privacy}."


async def check_discord(settings: Settings) -> str:
    if not settings.discord_token:
        return "DISCORD_TOKEN is not set."
    import aiohttp
    import discord

    from bot.discord.connection import NO_INTENT, REJECTED_TOKEN

    try:
        async with (
            asyncio.timeout(PATIENCE_SECONDS),
            discord.Client(intents=discord.Intents.none()) as client,
        ):
            await client.login(settings.discord_token.get_secret_value())
            user, flags = client.user, client.application_flags
    except discord.LoginFailure:
        raise SetupError(REJECTED_TOKEN) from None
    except (OSError, aiohttp.ClientError, discord.HTTPException) as error:
        raise SetupError(f"Discord can't be reached: {str(error) or 'no answer'}") from None
    has_intent = flags.gateway_message_content or flags.gateway_message_content_limited
    if settings.discord_read_photos and not has_intent:
        raise SetupError(NO_INTENT)
    return f"The token is {user}'s."
