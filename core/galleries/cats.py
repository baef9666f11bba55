"""Reads and changes galleries. A change gives its id in the journal, or None if it did nothing."""

from collections.abc import AsyncIterator, Callable, Set
from contextlib import asynccontextmanager

from core.entities import Cat, Change, Kind
from core.errors import ArchivedError, GoneError
from core.names import clean_name
from core.permissions import Actor, GallerySettings
from core.storage import chats, erasing, galleries
from core.storage.database import Database
from core.storage.edit import Edit, editing
from core.storage.pictures import load_jpegs


class Galleries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def cats(self, gallery: str) -> list[Cat]:
        """Without the archived."""
        return [cat for cat in await self.all_cats(gallery) if not cat.is_archived]

    async def all_cats(self, gallery: str) -> list[Cat]:
        async with self._database.reading() as connection:
            return await galleries.list_cats(connection, gallery)

    async def names_containing(
        self, gallery: str, part: str, archived: bool, most: int
    ) -> list[str]:
        async with self._database.reading() as connection:
            return await galleries.names_containing(connection, gallery, part, archived, most)

    async def set_memberships(
        self, account: str, present: Set[str], is_covered: Callable[[str], bool]
    ) -> set[str]:
        """Gives the galleries whose chats have removed this bot."""
        async with self._database.writing() as connection:
            return await chats.set_memberships(connection, account, present, is_covered)

    async def cat(self, gallery: str, cat_id: int) -> Cat:
        async with self._database.reading() as connection:
            return await galleries.get_cat(connection, gallery, cat_id)

    async def heads(self, cat: Cat) -> list[int]:
        """Oldest first."""
        async with self._database.reading() as connection:
            return await galleries.heads_of_cat(connection, cat.id)

    async def portraits(self, gallery: str, head_ids: list[int]) -> list[bytes]:
        async with self._database.reading() as connection:
            if len(await galleries.find_heads(connection, gallery, head_ids)) < len(set(head_ids)):
                raise GoneError
            jpegs = await load_jpegs(connection, head_ids)
        return [jpegs[head_id] for head_id in head_ids]

    async def settings(self, gallery: str) -> GallerySettings:
        async with self._database.reading() as connection:
            return await galleries.settings_of(connection, gallery)

    async def set_settings(self, gallery: str, actor: Actor, wanted: GallerySettings) -> None:
        async with editing(self._database, Change(gallery, actor, Kind.SETTINGS)) as edit:
            await edit.set_settings(wanted)

    async def rename(self, gallery: str, actor: Actor, cat: Cat, name: str) -> int | None:
        name = clean_name(name)
        change = Change(gallery, actor, Kind.RENAME, [cat.name, name])
        async with self._editing(change, cat) as edit:
            await edit.rename(cat, name)
        return change.id

    async def merge(self, gallery: str, actor: Actor, cat: Cat, into: Cat) -> int | None:
        if into.is_archived:
            raise ArchivedError(into.name)
        change = Change(gallery, actor, Kind.MERGE, [cat.name, into.name])
        async with self._editing(change, cat, into) as edit:
            await edit.merge(cat, into)
        return change.id

    async def forget(self, gallery: str, actor: Actor, cat: Cat) -> int | None:
        change = Change(gallery, actor, Kind.FORGET, [cat.name])
        async with self._editing(change, cat) as edit:
            await edit.forget(cat)
        return change.id

    async def archive(self, gallery: str, actor: Actor, cat: Cat, is_archived: bool) -> int | None:
        change = Change(gallery, actor, Kind.ARCHIVE if is_archived else Kind.RESTORE, [cat.name])
        async with self._editing(change, cat) as edit:
            await edit.set_archived(cat, is_archived)
        return change.id

    async def remove_photo(self, gallery: str, actor: Actor, cat: Cat, head_id: int) -> int | None:
        change = Change(gallery, actor, Kind.REMOVE, [cat.name])
        async with self._editing(change, cat) as edit:
            if (await galleries.get_head(edit.connection, gallery, head_id)).cat_id == cat.id:
                await edit.release(head_id)
        return change.id

    async def erase_gallery(self, gallery: str, actor: Actor) -> None:
        actor.require_admin()
        async with self._database.erasing() as connection:
            await erasing.erase_gallery(connection, gallery)

    async def erase_person(self, gallery: str, sender: str) -> None:
        async with self._database.erasing() as connection:
            await erasing.erase_person(connection, gallery, sender)

    @asynccontextmanager
    async def _editing(self, change: Change, *cats: Cat) -> AsyncIterator[Edit]:
        async with editing(self._database, change) as edit:
            for cat in cats:
                # Someone else may have forgotten it since it was looked up.
                edit.require_control_of(
                    await galleries.get_cat(edit.connection, change.gallery, cat.id)
                )
            yield edit
