"""Decides whether one more message may wait."""

from collections import Counter

from bot.chat.messages import Message
from core import limits


def admit(waiting: Counter[str], message: Message) -> bool:
    """Counts it in. In a rush each chat's share shrinks, which leaves room for the quiet ones."""
    total = waiting.total()
    is_rush = total >= limits.WAITING_IN_A_RUSH
    share = limits.WAITING_OF_CHAT_IN_A_RUSH if is_rush else limits.WAITING_OF_CHAT
    is_full = total >= limits.WAITING_IN_ALL or waiting[message.gallery] >= share
    # No one would send again the news that a chat has moved or removed the bot.
    if is_full and not message.event:
        return False
    waiting[message.gallery] += 1
    return True
