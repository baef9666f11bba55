"""Adds photos to a gallery's cats, holding back the heads that may be a mistake."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import limits
from core.entities import Cat, Change, Kind
from core.errors import (
    ArchivedError,
    CatFullError,
    NoHeadError,
    NotACatError,
    PhotoError,
    WhichcatError,
)
from core.galleries.copies import Copies
from core.galleries.corrections import cat_to_add_to
from core.galleries.embeddings import VectorService
from core.galleries.naming import Naming
from core.images.files import PhotoSource
from core.images.photos import to_jpeg
from core.names import clean_name
from core.permissions import HOST, Actor
from core.recognition.doubts import Doubt, Judge, Judgement, NewHead, RegisteredAs, SeveralCats
from core.recognition.flaws import flaw_of
from core.recognition.reflections import without_reflections
from core.recognition.vision import Vision
from core.recognition.vote import Roster
from core.storage import galleries
from core.storage.edit import Edit, editing
from core.storage.galleries import StoredHead
from models.runtime import Floats


@dataclass(frozen=True, slots=True)
class Added:
    pass


@dataclass(frozen=True, slots=True)
class AlreadyThere:
    pass


@dataclass(frozen=True, slots=True)
class Doubted:
    doubt: Doubt
    portraits: dict[int, bytes]
    """The heads in question by id, kept so that a person can claim one."""
    owner: int | None = None
    """The cat that has the photo now."""


Outcome = Added | AlreadyThere | Doubted | WhichcatError


@dataclass(frozen=True, slots=True)
class Request:
    name: str
    can_ask: bool
    """Whether a person can be asked about a doubt. An import and the command line have none."""
    force: bool = False
    """Store what is in doubt."""


@dataclass(frozen=True, slots=True)
class Registration:
    name: str
    """As first spelt."""
    photos: int
    """All that the cat has now."""
    outcomes: list[Outcome]
    """One for each photo given."""

    @property
    def added(self) -> int:
        return self.outcomes.count(Added())


def new_heads(vision: Vision, file: bytes, roster: Roster) -> list[NewHead]:
    """A photo's cats as they would be stored, without their reflections."""
    sight = vision.look(file)
    portraits = {head: sight.portrait(head) for head in sight.cats()}
    heads = []
    for head, portrait in portraits.items():
        jpeg = to_jpeg(portrait)
        heads.append(NewHead(jpeg, vision.embed_stored(jpeg), flaw_of(portrait, head.confidence)))
    points = vision.metric.place(np.stack([head.vector for head in heads]))
    kept = without_reflections(points, list(portraits.values()), roster, vision.rules)
    return [heads[row] for row in kept]


@dataclass
class Registry(VectorService):
    _naming: Naming
    _copies: Copies

    async def register(
        self,
        gallery: str,
        name: str,
        photos: Iterable[PhotoSource],
        *,
        actor: Actor = HOST,
        force: bool = False,
    ) -> Registration:
        """Returns only after the commit."""
        request = Request(clean_name(name), bool(actor.sender), force)
        cat = await self.require_open(gallery, request.name, actor)
        change = Change(gallery, actor, Kind.ADD, [cat.name if cat else request.name])
        return await self._register(change, request, photos)

    async def register_within(
        self, change: Change, name: str, photos: Iterable[PhotoSource], *, force: bool
    ) -> Registration:
        """As one part of a larger change."""
        request = Request(clean_name(name), can_ask=False, force=force)
        await self.require_open(change.gallery, request.name, change.actor)
        return await self._register(change, request, photos)

    async def require_open(self, gallery: str, name: str, actor: Actor) -> Cat | None:
        """Refuses before any photo is looked at. Gives the cat that has the name already."""
        async with self._database.reading() as connection:
            actor.require_contributor(await galleries.settings_of(connection, gallery))
            cat = await galleries.find_cat(connection, gallery, name)
        if cat and cat.is_archived:
            raise ArchivedError(cat.name)
        return cat

    async def _register(
        self, change: Change, request: Request, photos: Iterable[PhotoSource]
    ) -> Registration:
        # The roster comes first, because loading it embeds what a new model has not seen.
        roster = await self._naming.rosters.get(change.gallery)
        async with self._database.reading() as connection:
            stored = await galleries.vectors_of_cat(
                connection, change.gallery, request.name, self._embeddings.space
            )
        originals = stored | await self._copies.denied_heads(change.gallery)
        found = [await self._heads_or_error(photo, originals, roster) for photo in photos]
        with_heads = [heads for heads in found if isinstance(heads, list)]

        def judge() -> list[Judgement]:
            metric, rules = self._vision.metric, self._vision.rules
            of_cat = Judge(request.name, list(stored.values()), roster, metric, rules)
            return of_cat.judge(with_heads, can_ask=request.can_ask)

        judgements = iter(await self._worker.run(judge))
        async with editing(self._database, change) as edit:
            outcomes = [
                await self._store(edit, request, heads, next(judgements))
                if isinstance(heads, list)
                else heads
                for heads in found
            ]
            cat = await galleries.find_cat(edit.connection, edit.gallery, request.name)
        return Registration(cat.name if cat else request.name, cat.photos if cat else 0, outcomes)

    async def _heads_or_error(
        self, photo: PhotoSource, stored: Mapping[int, Floats], roster: Roster
    ) -> list[NewHead] | WhichcatError:
        try:
            heads = await self._worker.run(new_heads, self._vision, await photo(), roster)
        except (PhotoError, NoHeadError, NotACatError) as error:
            return error.alone()
        return [
            replace(head, portrait=await self._copies.as_stored(head.portrait, head.vector, stored))
            for head in heads
        ]

    async def _store(
        self, edit: Edit, request: Request, heads: Sequence[NewHead], judgement: Judgement
    ) -> Outcome:
        cat = await galleries.find_cat(edit.connection, edit.gallery, request.name)
        doubt, owner = judgement.doubt, None
        for head in heads:
            known = await galleries.find_portrait(edit.connection, edit.gallery, head.portrait)
            if known and cat and known.cat_id == cat.id:
                return AlreadyThere()
            if known and known.cat_name and head is judgement.head and doubt != SeveralCats():
                doubt, owner = RegisteredAs(known.cat_name), known.cat_id

        if doubt and not request.force:
            in_question = heads if doubt == SeveralCats() else [judgement.head]
            portraits = {
                (await self._keep(edit, head)).id: head.portrait
                for head in in_question
                if request.can_ask
            }
            return Doubted(doubt, portraits, owner)
        if cat and cat.photos >= limits.PHOTOS_OF_CAT:
            return CatFullError()
        kept = await self._keep(edit, judgement.head)
        await edit.give(kept, await cat_to_add_to(edit, request.name))
        return Added()

    async def _keep(self, edit: Edit, head: NewHead) -> StoredHead:
        space, sender = self._embeddings.space, edit.change.actor.sender
        return await galleries.keep_head(
            edit.connection, edit.gallery, head.portrait, space, head.vector, sender
        )
