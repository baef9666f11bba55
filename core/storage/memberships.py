"""Finds the servers that have removed a bot, also while it was not listening."""

from collections.abc import Callable, Set

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.chats import mark_left, mark_present
from core.storage.inbox_tables import memberships
from core.storage.tables import galleries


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
