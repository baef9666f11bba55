"""Takes a person's word for which cat a kept head is, or is not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import limits
from core.entities import Cat, Change, Kind
from core.errors import ArchivedError, CatFullError, ClaimedError, GoneError
from core.galleries.embeddings import VectorService
from core.galleries.naming import Naming
from core.names import clean_name
from core.permissions import Actor
from core.storage import galleries
from core.storage.edit import Edit, editing
from core.storage.galleries import StoredHead
from core.storage.pictures import load_vectors
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class Claim:
    head: int
    cat: int | str
    """An id, or the name of a cat that may be new."""
    was: int | None = None
    """The cat that the person knew the head to have. It is taken from no other."""
    earlier: Sequence[int] = ()
    """More heads of the same cat. Those that someone has claimed meanwhile are left."""
    is_confirmation: bool = True
    """False for a photo that was sent to be registered, which is never replaced."""


@dataclass(frozen=True, slots=True)
class Claimed:
    cat: Cat
    added: int
    replaced: int
    left_out: int
    """For want of room."""
    taken_from: Cat | None
    change: int | None


@dataclass
class Corrections(VectorService):
    _naming: Naming

    async def claim(self, gallery: str, actor: Actor, claim: Claim) -> Claimed:
        # After a change of model, this brings up to date the vectors that `_make_room` compares.
        await self._naming.rosters.get(gallery)
        change = Change(gallery, actor, Kind.ADD)
        async with editing(self._database, change) as edit:
            head = await galleries.get_head(edit.connection, gallery, claim.head)
            cat = await cat_to_add_to(edit, claim.cat)
            change.names = [cat.name]
            owner = await _other_owner(edit, head, cat, claim.was)
            if owner:
                change.kind, change.names = Kind.MOVE, [owner.name, cat.name]
            earlier = await galleries.find_heads(edit.connection, gallery, claim.earlier)
            wanted = [head, *(other for other in earlier if other.cat_id is None)]
            new = [each for each in wanted if each.cat_id != cat.id]
            added = 0
            for each in new:
                if await self._make_room(edit, cat, each, claim.is_confirmation):
                    await edit.give(each, cat, is_confirmed=claim.is_confirmation)
                    added += 1
                elif each.cat_id or not claim.is_confirmation:
                    raise CatFullError
            if claim.is_confirmation:
                for each in wanted:
                    await edit.count_sighting(each, cat)
            now = await galleries.get_cat(edit.connection, gallery, cat.id)
        replaced = cat.photos + added - now.photos
        return Claimed(now, added, replaced, len(new) - added, owner, change.id)

    async def deny(self, gallery: str, actor: Actor, head_id: int, cat: Cat) -> int | None:
        """Withdraws the head's sighting of that cat."""
        change = Change(gallery, actor, Kind.DENY, [cat.name])
        async with editing(self._database, change) as edit:
            head = await galleries.get_head(edit.connection, gallery, head_id)
            await edit.withdraw_sighting(head, cat)
        return change.id

    async def likeliest_cats(self, gallery: str, head_id: int) -> list[Cat]:
        """Every cat in the vote, closest to the head first."""
        roster = await self._naming.rosters.get(gallery)
        async with self._database.reading() as connection:
            await galleries.get_head(connection, gallery, head_id)
            cats = {cat.name: cat for cat in await galleries.list_cats(connection, gallery)}
            stored = await load_vectors(connection, self._embeddings.space, [head_id])
        if not (found := await self._embeddings.completed({head_id: stored.get(head_id)})):
            raise GoneError
        _, distances = await self._worker.run(
            lambda: roster.measure(self._vision.metric.place(found[head_id][None]))
        )
        names = [roster.names[row] for row in np.argsort(distances[0], kind="stable")]
        return [cats[name] for name in names if name in cats]

    async def _make_room(self, edit: Edit, cat: Cat, head: StoredHead, may_replace: bool) -> bool:
        own = await galleries.heads_of_cat(edit.connection, cat.id)
        excess = len(own) + 1 - limits.PHOTOS_OF_CAT
        if excess <= 0:
            return True
        confirmed = await galleries.heads_of_cat(edit.connection, cat.id, only_confirmed=True)
        vectors = await load_vectors(edit.connection, self._embeddings.space, [*own, head.id])
        candidates = [each for each in confirmed if each in vectors]
        if not may_replace or excess > 1 or not candidates:
            return False
        await edit.release(most_redundant(candidates, vectors))
        return True


def most_redundant(candidates: Sequence[int], vectors: dict[int, Floats]) -> int:
    """The candidate that is closest to some other head. Of two alike, the earlier."""

    def gap(head: int) -> float:
        others = np.array([vector for other, vector in vectors.items() if other != head])
        return float(np.linalg.norm(others - vectors[head], axis=-1).min()) if len(others) else 0

    return min(candidates, key=gap)


async def cat_to_add_to(edit: Edit, wanted: int | str) -> Cat:
    """A new name makes a new cat."""
    if isinstance(wanted, int):
        cat = await galleries.get_cat(edit.connection, edit.gallery, wanted)
    else:
        name = clean_name(wanted)
        known = await galleries.find_cat(edit.connection, edit.gallery, name)
        cat = known or await edit.add_cat(name, edit.change.actor.sender)
    if cat.is_archived:
        # A shelter uses a name again, and the new cat must not inherit the old one's photos.
        raise ArchivedError(cat.name)
    return cat


async def _other_owner(edit: Edit, head: StoredHead, cat: Cat, was: int | None) -> Cat | None:
    if head.cat_id is None or head.cat_id == cat.id:
        return None
    owner = await galleries.get_cat(edit.connection, edit.gallery, head.cat_id)
    if owner.id != was:
        raise ClaimedError(owner.id, owner.name)
    return owner
