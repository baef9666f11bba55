"""Releases up to 0.3.0 stored a face's sentence and labels in English."""

import json
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import insert

from bot.chat.actions import STORED_ACTION
from bot.chat.handlers.corrections import line_for, offers_for
from core.app import open_app
from core.storage.database import MIGRATIONS
from core.storage.engines.urls import backend_at
from core.storage.tables import buttons, galleries
from tests.database import on_both_databases

SAVED = Path(__file__).parents[2] / "released" / "0.3.0" / "face_buttons.jsonl"


def store_as_released(connection, backend, actions):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS))
    with backend.migrating(connection):
        command.upgrade(config, "0004")
        connection.execute(insert(galleries), {"key": "home"})
        connection.execute(insert(buttons), [{"gallery_id": 1, "action": it} for it in actions])


@on_both_databases
async def test_a_released_face_button_says_and_offers_what_it_did(database_url, vision):
    faces = list(map(json.loads, SAVED.read_text().splitlines()))
    other = {"kind": "command", "command": "cat", "argument": '"offers":'}
    backend = backend_at(database_url)
    engine = backend.create_engine()
    async with engine.connect() as connection:
        await connection.run_sync(store_as_released, backend, [other, *faces])
        await connection.commit()
    await engine.dispose()

    async with open_app(backend, vision) as app:
        assert await app.conversations.button_action("home", 1) == other
        for button, old in enumerate(faces, 2):
            stored = await app.conversations.button_action("home", button)
            face = STORED_ACTION.validate_python(stored)
            assert stored == face.model_dump(mode="json")
            assert line_for(face) == old["text"]
            offers = [[label, action.model_dump(mode="json")] for label, action in offers_for(face)]
            assert offers == old["offers"]
