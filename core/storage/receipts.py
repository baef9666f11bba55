"""Ties each write to the message that it is made for.

A message's change is noted on its row in the same transaction, so it is never made twice. And a
message that has been erased, or has passed to another process, can write nothing more.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from sqlalchemy import Delete, Table, bindparam, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core.storage.tables import album_commands, inbox

_IS_ITS_ROW = inbox.c.id == bindparam("row")
_IS_THIS_TRY = (inbox.c.process == bindparam("held_by")) & (inbox.c.crashes == bindparam("tries"))
_CHECK = select(inbox.c.id).where(_IS_ITS_ROW, _IS_THIS_TRY)
_NOTE = update(inbox).where(_IS_ITS_ROW, _IS_THIS_TRY)


class WithdrawnError(Exception):
    """The message was erased, or this process was taken for dead and it will be begun again."""


@dataclass(slots=True)
class Receipt:
    row: int
    process: str
    crashes: int
    """Tells two tries by one process apart."""
    has_erased: bool = False
    is_open: bool = True

    @property
    def parameters(self) -> dict[str, object]:
        return {"row": self.row, "held_by": self.process, "tries": self.crashes}


_current: ContextVar[Receipt | None] = ContextVar("receipt", default=None)


@contextmanager
def writing_for(receipt: Receipt) -> Iterator[None]:
    token = _current.set(receipt)
    try:
        yield
    finally:
        # A task that was started meanwhile has a copy of the context, and may outlive the message.
        receipt.is_open = False
        _current.reset(token)


async def require_held(connection: AsyncConnection) -> None:
    if (receipt := _open_receipt()) and not await connection.scalar(_CHECK, receipt.parameters):
        raise WithdrawnError


async def note_change(connection: AsyncConnection, change_id: int | None) -> None:
    if receipt := _open_receipt():
        await connection.execute(_NOTE.values(change_id=change_id), receipt.parameters)


async def erase_messages(connection: AsyncConnection, key: str, sender: str | None = None) -> None:
    """Spares the request itself, and what was sent after it and has not begun."""

    def theirs_in(table: Table) -> Delete:
        query = delete(table).where(table.c.gallery == key)
        return query.where(table.c.sender == sender) if sender else query

    messages = theirs_in(inbox)
    if receipt := _open_receipt():
        is_earlier = (inbox.c.id < receipt.row) | inbox.c.is_understood
        messages = messages.where(inbox.c.id != receipt.row, is_earlier)
        await connection.execute(_NOTE.values(has_erased=True), receipt.parameters)
        receipt.has_erased = True
    await connection.execute(messages)
    await connection.execute(theirs_in(album_commands))


def _open_receipt() -> Receipt | None:
    receipt = _current.get()
    return receipt if receipt and receipt.is_open else None
