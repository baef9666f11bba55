"""Queries on what happens to a gallery's chat: it removes the bot, comes back, or changes id."""

import time
from collections.abc import Callable, Set
from dataclasses import asdict, dataclass

from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.galleries import find_gallery, forget_cats_without_photos, mark_changed
from core.storage.pictures import delete_pictures
from core.storage.tables import (
    album_commands,
    buttons,
    cats,
    changes,
    galleries,
    heads,
    inbox,
    memberships,
    questions,
    sightings,
)

# The gallery that a chat has moved to comes before one that still has its key.
_CURRENT = (
    select(galleries.c.key, galleries.c.left_at)
    .where((galleries.c.former_key == bindparam("chat")) | (galleries.c.key == bindparam("chat")))
    .order_by(galleries.c.key == bindparam("chat"))
)


@dataclass(frozen=True, slots=True)
class Chat:
    key: str
    former_key: str | None
    left_at: float | None


async def all_chats(connection: AsyncConnection) -> list[Chat]:
    query = select(galleries.c.key, galleries.c.former_key, galleries.c.left_at)
    return [Chat(*row) for row in await connection.execute(query.order_by(galleries.c.id))]


async def take_in(connection: AsyncConnection, chat: Chat) -> str:
    """Gives the key that another database's chat has in this one, which is new if need be."""
    key = await current_key(connection, chat.key)
    if not await find_gallery(connection, key):
        await connection.execute(insert(galleries), asdict(chat))
    return key


async def current_key(connection: AsyncConnection, key: str) -> str:
    """Messages from before a move can still be waiting, and their buttons can still be pressed."""
    return str(await connection.scalar(_CURRENT, {"chat": key}) or key)


async def mark_left(connection: AsyncConnection, key: str) -> None:
    await connection.execute(
        update(galleries).where(galleries.c.key == key).values(left_at=time.time())
    )


async def mark_present(connection: AsyncConnection, key: str) -> str:
    """Gives its current key."""
    key, left_at = (await connection.execute(_CURRENT, {"chat": key})).first() or (key, None)
    if left_at is not None:
        await connection.execute(
            update(galleries).where(galleries.c.key == key).values(left_at=None)
        )
    return key


async def set_memberships(
    connection: AsyncConnection, account: str, present: Set[str], is_covered: Callable[[str], bool]
) -> set[str]:
    """Gives the galleries that this very bot was in, and that `present` should list but does not.

    Their days start to count. Another bot's galleries, and those made by command, are left alone.
    """
    own = memberships.c.account == account
    known = set(await connection.scalars(select(memberships.c.gallery).where(own)))
    gone = set(filter(is_covered, known - present))
    for gallery in gone:
        await mark_left(connection, gallery)
        await connection.execute(delete(memberships).where(own, memberships.c.gallery == gallery))
    for gallery in present - known:
        await connection.execute(insert(memberships), {"account": account, "gallery": gallery})
    left = select(galleries.c.key).where(galleries.c.left_at.is_not(None))
    for gallery in present & set(await connection.scalars(left)):
        await mark_present(connection, gallery)
    return gone


async def move_gallery(connection: AsyncConnection, old_key: str, new_key: str) -> None:
    """Takes in whatever the new key has already. A second call does nothing."""
    if not (gallery_id := await find_gallery(connection, old_key)):
        return
    if newer_id := await find_gallery(connection, new_key):
        if await current_key(connection, old_key) == new_key:
            # The gallery has moved, and this is what a message under way left behind.
            gallery_id, newer_id = newer_id, gallery_id
        await _absorb(connection, gallery_id, newer_id)
    await connection.execute(
        update(galleries)
        .where(galleries.c.id == gallery_id)
        .values(key=new_key, former_key=old_key, left_at=None)
    )
    for table in (questions, inbox, album_commands):
        await connection.execute(
            update(table).where(table.c.gallery == old_key).values(gallery=new_key)
        )


async def _absorb(connection: AsyncConnection, gallery_id: int, other_id: int) -> None:
    await _merge_namesakes(connection, gallery_id, other_id)
    await _drop_shared_heads(connection, gallery_id, other_id)
    counted = select(sightings.c.digest).where(sightings.c.gallery_id == gallery_id)
    await connection.execute(
        delete(sightings).where(sightings.c.gallery_id == other_id, sightings.c.digest.in_(counted))
    )
    for table in (cats, heads, sightings, changes, buttons):
        await connection.execute(
            update(table).where(table.c.gallery_id == other_id).values(gallery_id=gallery_id)
        )
    await connection.execute(delete(galleries).where(galleries.c.id == other_id))
    await forget_cats_without_photos(connection, gallery_id)
    await mark_changed(connection, gallery_id)


async def _merge_namesakes(connection: AsyncConnection, gallery_id: int, other_id: int) -> None:
    other = cats.alias()
    pairs = select(cats.c.id, other.c.id).where(
        cats.c.gallery_id == gallery_id,
        other.c.gallery_id == other_id,
        cats.c.name_key == other.c.name_key,
    )
    for kept, namesake in (await connection.execute(pairs)).all():
        for table in (heads, sightings):
            await connection.execute(
                update(table).where(table.c.cat_id == namesake).values(cat_id=kept)
            )
        await connection.execute(update(cats).where(cats.c.id == namesake).values(name_key=None))


async def _drop_shared_heads(connection: AsyncConnection, gallery_id: int, other_id: int) -> None:
    """Of two copies of a head, one that a cat has stays."""
    other = heads.alias()
    pairs = select(heads.c.picture_id, heads.c.cat_id, other.c.picture_id, other.c.cat_id).where(
        heads.c.gallery_id == gallery_id,
        other.c.gallery_id == other_id,
        heads.c.digest == other.c.digest,
    )
    spare = [
        own if other_cat and not own_cat else copy
        for own, own_cat, copy, other_cat in await connection.execute(pairs)
    ]
    await delete_pictures(connection, spare)
