"""Remembers a chat's buttons and open questions, whose meaning is the front end's affair."""

from collections.abc import Sequence

from core.storage import conversations
from core.storage.conversations import Asked, Json
from core.storage.database import Database


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add_buttons(self, gallery: str, actions: Sequence[Json]) -> list[int]:
        async with self._database.writing() as connection:
            return await conversations.add_buttons(connection, gallery, actions)

    async def button_action(self, gallery: str, button: int) -> Json:
        async with self._database.reading() as connection:
            return await conversations.button_action(connection, gallery, button)

    async def ask(
        self, gallery: str, place: str, sender: str, prompt: int | None, question: Json
    ) -> None:
        async with self._database.writing() as connection:
            await conversations.ask(connection, Asked(gallery, place, sender), prompt, question)
