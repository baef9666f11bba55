"""Undoes a gallery's changes, in any order."""

from dataclasses import dataclass

from core.entities import Change, Kind, PastChange
from core.errors import (
    AlreadyUndoneError,
    GoneError,
    NothingToUndoError,
    NotYourChangeError,
    OvertakenError,
)
from core.permissions import Actor
from core.storage import changes
from core.storage.database import Database
from core.storage.edit import Edit, editing


@dataclass(frozen=True, slots=True)
class Undone:
    change: PastChange
    reversal: int | None
    """Undoing is a change too, so a mistaken undo loses nothing."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def standing(self, gallery: str) -> list[PastChange]:
        async with self._database.reading() as connection:
            return await changes.standing(connection, gallery)

    async def undo(
        self, gallery: str, actor: Actor, request: str, change_id: int | None = None
    ) -> Undone:
        """Without an id, the latest change that this person may undo.

        `request` identifies the message, so that one delivered twice does not undo two changes.
        """
        reversal = Change(gallery, actor, Kind.ADD)
        async with editing(self._database, reversal) as edit:
            past = await _chosen(edit, change_id) if change_id else await _latest(edit, request)
            if past.is_undone:
                raise AlreadyUndoneError
            reversal.kind, reversal.names = past.kind, past.names
            reversal.is_reversal = not past.is_reversal
            for step in await changes.steps_to_reverse(edit.connection, past.id):
                await edit.reverse(step)
            if not edit.has_changes:
                raise OvertakenError
            await changes.mark_undone(edit.connection, past.id, request)
        return Undone(past, reversal.id)


async def _chosen(edit: Edit, change_id: int) -> PastChange:
    past = await changes.find_change(edit.connection, edit.gallery, change_id)
    if past is None:
        raise GoneError
    actor = edit.change.actor
    if past.sender != actor.sender and not actor.oversees(edit.settings):
        raise NotYourChangeError
    return past


async def _latest(edit: Edit, request: str) -> PastChange:
    if repeated := await changes.undone_by(edit.connection, edit.gallery, request):
        return repeated
    actor = edit.change.actor
    only_of = None if actor.oversees(edit.settings) else actor.sender
    if past := await changes.latest_standing(edit.connection, edit.gallery, only_of):
        return past
    raise NothingToUndoError
