"""The queries that delete for good."""

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.galleries import (
    IS_REGISTERED,
    find_gallery,
    forget_cats_without_photos,
    mark_changed,
)
from core.storage.inbox import delete_expired_traces
from core.storage.pictures import delete_pictures
from core.storage.receipts import erase_messages
from core.storage.tables import (
    buttons,
    cats,
    changes,
    galleries,
    heads,
    inbox,
    questions,
    sightings,
)


async def erase_gallery(connection: AsyncConnection, key: str) -> None:
    await erase_messages(connection, key)
    await connection.execute(delete(questions).where(questions.c.gallery == key))
    if gallery_id := await find_gallery(connection, key):
        await delete_pictures(
            connection, select(heads.c.picture_id).where(heads.c.gallery_id == gallery_id)
        )
        await connection.execute(delete(galleries).where(galleries.c.id == gallery_id))


async def erase_person(connection: AsyncConnection, key: str, sender: str) -> None:
    """Their photos and their id. A cat stays if other people sent photos of it."""
    await erase_messages(connection, key, sender)
    await connection.execute(
        delete(questions).where(questions.c.gallery == key, questions.c.sender == sender)
    )
    if not (gallery_id := await find_gallery(connection, key)):
        return
    theirs = heads.c.gallery_id == gallery_id, heads.c.added_by == sender
    await mark_changed(connection, gallery_id, cats.c.id.in_(select(heads.c.cat_id).where(*theirs)))
    await delete_pictures(connection, select(heads.c.picture_id).where(*theirs))
    await forget_cats_without_photos(connection, gallery_id)
    await connection.execute(
        update(cats)
        .where(cats.c.gallery_id == gallery_id, cats.c.registered_by == sender)
        .values(registered_by=None)
    )
    # Their changes stay, so that leaving does not make a cat that they forgot beyond recall.
    await connection.execute(
        update(changes)
        .where(changes.c.gallery_id == gallery_id, changes.c.sender == sender)
        .values(sender=None)
    )


async def delete_expired(connection: AsyncConnection, before: float) -> None:
    await delete_expired_traces(connection)
    for table in (buttons, questions, inbox, changes):
        await connection.execute(delete(table).where(table.c.created_at < before))
    await delete_pictures(
        connection,
        select(heads.c.picture_id).where(heads.c.cat_id.is_(None), heads.c.kept_at < before),
    )
    await connection.execute(
        delete(sightings).where(sightings.c.cat_id.is_(None), sightings.c.kept_at < before)
    )
    await connection.execute(delete(cats).where(~IS_REGISTERED, cats.c.kept_at < before))


async def erase_abandoned(connection: AsyncConnection, left_before: float) -> None:
    """A waiting message may say that the bot is back."""
    is_silent = galleries.c.key.not_in(select(inbox.c.gallery))
    abandoned = select(galleries.c.key).where(galleries.c.left_at < left_before, is_silent)
    for key in (await connection.scalars(abandoned)).all():
        await erase_gallery(connection, key)
