"""The one way to change a gallery: it checks the person, keeps the limits and writes the journal.

An edit deletes nothing. A photo that leaves its cat becomes an unclaimed head, and a cat without
photos gives up its name. Both stay as long as the journal that can bring them back.
"""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import ColumnElement, Table, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from core import limits
from core.entities import Cat, Change
from core.errors import CatFullError, GalleryFullError, NameTakenError
from core.names import name_key
from core.permissions import GallerySettings
from core.storage.changes import Step, record
from core.storage.database import Database
from core.storage.galleries import (
    IS_REGISTERED,
    PHOTO_COUNT,
    StoredHead,
    count_cats,
    ensure_gallery,
    find_cat,
    get_cat,
    mark_changed,
    settings_of,
)
from core.storage.sightings import IS_COUNTED, add_missing
from core.storage.tables import among, cats, galleries, heads, sightings

JOURNALLED = {table.name: table for table in (galleries, cats, heads, sightings)}


class Edit:
    def __init__(
        self,
        connection: AsyncConnection,
        change: Change,
        gallery_id: int,
        settings: GallerySettings,
    ) -> None:
        self.connection = connection
        self.change = change
        self.gallery = change.gallery
        self.gallery_id = gallery_id
        self.settings = settings
        self._steps: list[Step] = []
        self._changed_cats: set[int] = set()
        self._grown_cats: set[int] = set()

    @property
    def has_changes(self) -> bool:
        return bool(self._steps)

    def require_control_of(self, cat: Cat) -> None:
        self.change.actor.require_control(self.settings, cat.name, cat.registered_by)

    async def add_cat(self, name: str, registrant: str | None) -> Cat:
        await self._require_room(for_cats=1)
        row = {"name": name, "name_key": name_key(name), "registered_by": registrant}
        added = await self.connection.execute(
            insert(cats).returning(cats.c.id), row | {"gallery_id": self.gallery_id}
        )
        self._changed_cats.add(cat_id := added.scalar_one())
        return Cat(cat_id, name, 0, registrant, is_archived=False)

    async def give(self, head: StoredHead, cat: Cat, *, is_confirmed: bool = False) -> None:
        """Taking a photo from another cat is removing it there. A sighting follows its photo."""
        this = heads.c.picture_id == head.id
        if head.cat_id is None:
            await self._set(heads, this, cat_id=cat.id, is_confirmed=is_confirmed)
        else:
            self.require_control_of(await get_cat(self.connection, self.gallery, head.cat_id))
            await self._set(heads, this, cat_id=cat.id)
        counted = sightings.c.digest == head.digest, sightings.c.cat_id.is_not(None)
        await self._set(sightings, *counted, cat_id=cat.id)

    async def release(self, head_id: int) -> None:
        await self._set(heads, heads.c.picture_id == head_id, cat_id=None)

    async def forget(self, cat: Cat) -> None:
        await self._set(heads, heads.c.cat_id == cat.id, cat_id=None)

    async def merge(self, cat: Cat, into: Cat) -> None:
        for table in (heads, sightings):
            await self._set(table, table.c.cat_id == cat.id, cat_id=into.id)

    async def rename(self, cat: Cat, name: str) -> None:
        await self._set(cats, cats.c.id == cat.id, name=name)

    async def set_archived(self, cat: Cat, is_archived: bool) -> None:
        await self._set(cats, cats.c.id == cat.id, is_archived=is_archived)

    async def count_sighting(self, head: StoredHead, cat: Cat) -> None:
        await self._set(sightings, sightings.c.digest == head.digest, cat_id=cat.id)

    async def restore_sightings(self, cat: Cat, dates: Mapping[str, float]) -> None:
        """By digest. Those that count already, or that someone has withdrawn since, stay so."""
        await add_missing(self.connection, self.gallery_id, dates)
        is_open = ~IS_COUNTED, sightings.c.denied_cat_id.is_distinct_from(cat.id)
        await self._set(sightings, sightings.c.digest.in_(dates), *is_open, cat_id=cat.id)

    async def withdraw_sighting(self, head: StoredHead, cat: Cat) -> None:
        as_this_cat = sightings.c.digest == head.digest, sightings.c.cat_id == cat.id
        await self._set(sightings, *as_this_cat, cat_id=None, denied_cat_id=cat.id)

    async def set_settings(self, wanted: GallerySettings) -> None:
        self.change.actor.require_admin()
        for column, value in asdict(wanted).items():
            await self._set(galleries, **{column: value})

    async def reverse(self, step: Step) -> None:
        """Leaves alone the rows that a later change has altered."""
        table = JOURNALLED[step.table]
        if table is galleries:
            self.change.actor.require_admin()
        unaltered = [table.c[column] == value for column, value in step.after.items()]
        await self._set(table, among(_id_of(table), step.ids), *unaltered, **step.before)

    async def finish(self) -> None:
        if self._changed_cats:
            await self._settle_cats()
            await mark_changed(self.connection, self.gallery_id, cats.c.id.in_(self._changed_cats))
        if self._steps:
            await record(self.connection, self.gallery_id, self.change, self._steps)

    async def _set(self, table: Table, *only: ColumnElement[bool], **after: Any) -> None:
        here = (table.c.id if table is galleries else table.c.gallery_id) == self.gallery_id
        rows = await self.connection.execute(
            select(_id_of(table), *(table.c[column] for column in after)).where(here, *only)
        )
        ids_by_values: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for row_id, *values in rows:
            ids_by_values[tuple(values)].append(row_id)
        ids_by_values.pop(tuple(after.values()), None)

        kept = {} if table is galleries else {"kept_at": time.time()}
        for old_values, ids in ids_by_values.items():
            before = dict(zip(after, old_values, strict=True))
            await self.connection.execute(
                update(table).where(among(_id_of(table), ids)).values(after | kept)
            )
            self._note(Step(table.name, ids, before, after))
            if table is cats:
                self._changed_cats.update(ids)
            elif "cat_id" in after:
                # This also keeps an emptied cat for as long as the step refers to it.
                self._changed_cats.update(filter(None, [before["cat_id"], after["cat_id"]]))
            if table is heads and after["cat_id"]:
                self._grown_cats.add(after["cat_id"])

    def _note(self, step: Step) -> None:
        """A cat's photos make one step, so that undoing an import takes far fewer queries."""
        if self._steps and replace(self._steps[-1], ids=step.ids) == step:
            self._steps[-1].ids.extend(step.ids)
        else:
            self._steps.append(step)

    async def _settle_cats(self) -> None:
        """A cat holds its name while it has a photo. The emptied go first, to free theirs."""
        has_new_cats = False
        query = select(cats, PHOTO_COUNT).where(cats.c.id.in_(self._changed_cats))
        for cat in (await self.connection.execute(query.order_by(PHOTO_COUNT))).all():
            if cat.id in self._grown_cats and cat.photos > limits.PHOTOS_OF_CAT:
                raise CatFullError
            key = name_key(cat.name) if cat.photos else None
            if key == cat.name_key:
                continue
            if key and (holder := await find_cat(self.connection, self.gallery, cat.name)):
                raise NameTakenError(holder.name)
            has_new_cats |= cat.name_key is None
            await self.connection.execute(
                update(cats).where(cats.c.id == cat.id).values(name_key=key)
            )
        if has_new_cats:
            await self._require_room(for_cats=0)

    async def _require_room(self, for_cats: int) -> None:
        registered = await count_cats(self.connection, self.gallery_id, IS_REGISTERED)
        if registered + for_cats > limits.CATS_IN_GALLERY:
            raise GalleryFullError


@asynccontextmanager
async def editing(database: Database, change: Change) -> AsyncIterator[Edit]:
    """One transaction, which an error rolls back whole."""
    async with database.writing() as connection:
        settings = await settings_of(connection, change.gallery)
        change.actor.require_contributor(settings)
        edit = Edit(connection, change, await ensure_gallery(connection, change.gallery), settings)
        yield edit
        await edit.finish()


def _id_of(table: Table) -> ColumnElement[int]:
    return table.c.picture_id if table is heads else table.c.id
