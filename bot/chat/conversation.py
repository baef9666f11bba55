"""Decides what a message asks for, and turns whatever goes wrong into words."""

import time

from bot.chat.allowance import PhotoAllowance
from bot.chat.cats import page_of_cats
from bot.chat.commands import COMMANDS
from bot.chat.exchange import Exchange, GiveHead, ListCats
from bot.chat.lookalike import press_lookalike
from bot.chat.messages import Channel, Message
from bot.chat.register import give_head
from bot.chat.wording import explain
from core.app import App
from core.errors import WhichcatError
from core.storage.conversations import take_question

# A photo sent much later is a new question, and registering it could teach a wrong name.
SECONDS_A_QUESTION_WAITS = 5 * 60


class Conversation:
    def __init__(self, app: App) -> None:
        self._app = app
        self._allowance = PhotoAllowance()

    async def understand(self, message: Message) -> Message:
        """Gives photos the command that was waiting for them. Any other command ends the wait."""
        if not message.photos and not message.command:
            return message
        since = time.time() - SECONDS_A_QUESTION_WAITS
        async with self._app.database.writing() as connection:
            question = await take_question(connection, message.place, message.sender, since)
        if message.command or not question:
            return message
        return message.with_command(*question)

    async def answer(self, message: Message, channel: Channel) -> None:
        exchange = Exchange(self._app, message, channel)
        try:
            self._allowance.spend(message, time.monotonic())
            await self._route(exchange)
        except WhichcatError as error:
            if message.is_for_bot:
                await exchange.reply(explain(error))

    async def _route(self, exchange: Exchange) -> None:
        message = exchange.message
        if message.button is not None:
            await self._press(exchange, message.button)
        elif message.command in COMMANDS:
            await COMMANDS[message.command].handle(exchange)
        elif message.photos and not message.command:
            await COMMANDS["who"].handle(exchange)
        elif message.is_for_bot:
            puzzle = (
                "I don't know that command." if message.command else "I only understand photos."
            )
            await exchange.reply(f"{puzzle} Send me a cat's photo, or see /help for what I can do.")

    async def _press(self, exchange: Exchange, button: int) -> None:
        match action := await exchange.pressed(button):
            case GiveHead():
                await give_head(exchange, action)
            case ListCats():
                await page_of_cats(exchange, action)
            case _:
                await press_lookalike(exchange, action)
