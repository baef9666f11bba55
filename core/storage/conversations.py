"""Queries on what a conversation must remember: buttons, open questions and half-arrived albums."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from core.errors import GoneError
from core.storage.galleries import ensure_gallery, in_gallery
from core.storage.tables import album_parts, buttons, questions

Json = dict[str, Any]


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
    connection: AsyncConnection, place: str, sender: str, command: str, argument: str
) -> None:
    await take_question(connection, place, sender, since=0)
    question = {"place": place, "sender": sender, "command": command, "argument": argument}
    await connection.execute(insert(questions), question)


async def take_question(
    connection: AsyncConnection, place: str, sender: str, since: float
) -> tuple[str, str] | None:
    """Closes the sender's open question, and gives its command and argument if it is recent."""
    taken = await connection.execute(
        delete(questions)
        .where(questions.c.place == place, questions.c.sender == sender)
        .returning(questions)
    )
    row = taken.first()
    return (row.command, row.argument) if row and row.created_at >= since else None


async def add_album_part(
    connection: AsyncConnection, album: str, position: int, message: Json
) -> None:
    await remove_album_parts(connection, album, [position])
    await connection.execute(
        insert(album_parts), {"album": album, "position": position, "message": message}
    )


async def parts_of_album(connection: AsyncConnection, album: str) -> list[Json]:
    query = select(album_parts.c.message).where(album_parts.c.album == album)
    return list(await connection.scalars(query.order_by(album_parts.c.position)))


async def all_album_parts(connection: AsyncConnection) -> list[Json]:
    return list(await connection.scalars(select(album_parts.c.message)))


async def remove_album_parts(
    connection: AsyncConnection, album: str, positions: Sequence[int]
) -> None:
    these = album_parts.c.album == album, album_parts.c.position.in_(positions)
    await connection.execute(delete(album_parts).where(*these))


async def delete_expired(connection: AsyncConnection, before: float) -> None:
    for table in (buttons, questions, album_parts):
        await connection.execute(delete(table).where(table.c.created_at < before))
