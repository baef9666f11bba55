"""Queries on what a conversation must remember: buttons and open questions."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import and_, bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.errors import GoneError
from core.storage.galleries import ensure_gallery, in_gallery
from core.storage.tables import buttons, questions

Json = dict[str, Any]

_ADD_BUTTONS = insert(buttons).returning(buttons.c.id, buttons.c.action)
# An update keeps the columns' own names for their new values.
_PUT_TO = and_(
    questions.c.gallery == bindparam("to_gallery"),
    questions.c.place == bindparam("to_place"),
    questions.c.sender == bindparam("to_sender"),
)
_LATEST = (
    select(questions.c.question)
    .where(_PUT_TO, questions.c.is_latest, questions.c.created_at >= bindparam("since"))
    .order_by(questions.c.id.desc())
)
_MOVE_ON = update(questions).where(_PUT_TO, questions.c.is_latest).values(is_latest=False)


@dataclass(frozen=True, slots=True)
class Asked:
    """Whom a question was put to, and where."""

    gallery: str
    place: str
    sender: str


async def add_buttons(connection: AsyncConnection, key: str, actions: Sequence[Json]) -> list[int]:
    gallery_id = await ensure_gallery(connection, key)
    rows = [{"gallery_id": gallery_id, "action": action} for action in actions]
    # Rows come back in no promised order, and asking for one costs SQLite a statement a row.
    ids: dict[str, list[int]] = defaultdict(list)
    for button_id, stored in await connection.execute(_ADD_BUTTONS, rows):
        ids[json.dumps(stored)].append(button_id)
    return [ids[json.dumps(action)].pop(0) for action in actions]


async def button_action(connection: AsyncConnection, key: str, button_id: int) -> Json:
    """A press can carry any id, so only this gallery's buttons count."""
    action: Json | None = await connection.scalar(
        select(buttons.c.action).where(
            buttons.c.id == button_id, in_gallery(buttons.c.gallery_id, key)
        )
    )
    if action is None:
        raise GoneError
    return action


async def ask(
    connection: AsyncConnection, asked: Asked, prompt: int | None, question: Json
) -> None:
    await connection.execute(
        insert(questions), asdict(asked) | {"prompt": prompt, "question": question}
    )


async def question_at(connection: AsyncConnection, asked: Asked, prompt: int) -> Json | None:
    """The question that one of the bot's messages put to this person."""
    found: Json | None = await connection.scalar(
        select(questions.c.question).where(_PUT_TO, questions.c.prompt == prompt), _put_to(asked)
    )
    return found


async def latest_question(connection: AsyncConnection, asked: Asked, since: float) -> Json | None:
    found: Json | None = await connection.scalar(_LATEST, _put_to(asked) | {"since": since})
    return found


async def move_on(connection: AsyncConnection, asked: Asked) -> None:
    """From now on, only a reply to its prompt answers an earlier question."""
    await connection.execute(_MOVE_ON, _put_to(asked))


async def close_question(connection: AsyncConnection, asked: Asked, prompt: int | None) -> None:
    """The question at a prompt, or else the latest."""
    which = questions.c.is_latest if prompt is None else questions.c.prompt == prompt
    await connection.execute(delete(questions).where(_PUT_TO, which), _put_to(asked))


def _put_to(asked: Asked) -> Json:
    return {f"to_{column}": value for column, value in asdict(asked).items()}
