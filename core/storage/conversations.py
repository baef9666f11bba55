"""Queries on what a conversation must remember: buttons and open questions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.errors import GoneError
from core.storage.galleries import ensure_gallery, in_gallery
from core.storage.tables import buttons, questions

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Asked:
    """Whom a question was put to, and where."""

    gallery: str
    place: str
    sender: str


async def add_buttons(connection: AsyncConnection, key: str, actions: Sequence[Json]) -> list[int]:
    gallery_id = await ensure_gallery(connection, key)
    added = await connection.execute(
        insert(buttons).returning(buttons.c.id, sort_by_parameter_order=True),
        [{"gallery_id": gallery_id, "action": action} for action in actions],
    )
    return list(added.scalars())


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
        select(questions.c.question).where(*_put_to(asked), questions.c.prompt == prompt)
    )
    return found


async def latest_question(connection: AsyncConnection, asked: Asked, since: float) -> Json | None:
    found: Json | None = await connection.scalar(
        select(questions.c.question)
        .where(*_put_to(asked), questions.c.is_latest, questions.c.created_at >= since)
        .order_by(questions.c.id.desc())
    )
    return found


async def move_on(connection: AsyncConnection, asked: Asked) -> None:
    """From now on, only a reply to its prompt answers an earlier question."""
    await connection.execute(
        update(questions).where(*_put_to(asked), questions.c.is_latest).values(is_latest=False)
    )


async def close_question(connection: AsyncConnection, asked: Asked, prompt: int | None) -> None:
    """The question at a prompt, or else the latest."""
    which = questions.c.is_latest if prompt is None else questions.c.prompt == prompt
    await connection.execute(delete(questions).where(*_put_to(asked), which))


def _put_to(asked: Asked) -> list[ColumnElement[bool]]:
    return [questions.c[column] == value for column, value in asdict(asked).items()]
