"""Stores Telegram's updates, whether they were polled or came by webhook."""

import logging
from collections.abc import Sequence
from contextlib import suppress

import telegram
from telegram.error import TelegramError

from bot.chat.messages import Message
from bot.queue.account import Account
from bot.queue.inbox import Inbox, digest_of
from bot.telegram import incoming

UPDATE_KINDS = (
    telegram.Update.MESSAGE,
    telegram.Update.CALLBACK_QUERY,
    telegram.Update.MY_CHAT_MEMBER,
)

log = logging.getLogger(__name__)


async def take_in(
    bot: telegram.Bot, account: Account, inbox: Inbox, updates: Sequence[telegram.Update]
) -> None:
    """They may be confirmed once this returns."""
    # The id alone would not do: after an idle week, Telegram starts again at a random one.
    messages = {
        digest_of(update.to_dict()): message
        for update in updates
        if (message := _translated(update, bot.bot))
    }
    if messages:
        await inbox.accept(account, messages)
    for update in updates:
        if update.callback_query:
            account.tasks.start(_stop_spinner(update.callback_query))


def _translated(update: telegram.Update, me: telegram.User) -> Message | None:
    try:
        if update.message:
            return incoming.from_message(update.message, me)
        if update.callback_query:
            return incoming.from_press(update.callback_query)
        if update.my_chat_member:
            return incoming.from_membership(update.my_chat_member)
    except Exception:
        # Unconfirmed, it would come again and again, and hold up every update behind it.
        log.exception("A Telegram update could not be read")
    return None


async def _stop_spinner(query: telegram.CallbackQuery) -> None:
    # A press made while the bot was down is too old to answer, and still counts.
    with suppress(TelegramError):
        await query.answer()
