"""Adds photos to a gallery's cats, holding back the heads that may be a mistake."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy.ext.asyncio import AsyncConnection

from core.doubts import Doubt, Judge, Judgement, NewHead, RegisteredAs, SeveralCats
from core.embeddings import Embeddings
from core.errors import CatFullError, NoHeadError, NotACatError, PhotoError, WhichcatError
from core.files import PhotoSource
from core.flaws import flaw_of
from core.names import clean_name
from core.naming import Naming
from core.photos import to_jpeg
from core.storage import galleries
from core.storage.galleries import Cat, StoredHead
from core.vision import Vision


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
    """The heads in question by id, kept so that `Registry.confirm` can add one."""


Outcome = Added | AlreadyThere | Doubted | WhichcatError


@dataclass(frozen=True, slots=True)
class Request:
    gallery: str
    name: str
    sender: str | None = None
    """The person who can be asked about a doubt. The command line has none."""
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


class Registry:
    def __init__(self, vision: Vision, naming: Naming, embeddings: Embeddings) -> None:
        self._vision = vision
        self._naming = naming
        self._embeddings = embeddings
        self._database = embeddings.database

    async def register(
        self,
        gallery: str,
        name: str,
        photos: Iterable[PhotoSource],
        *,
        sender: str | None = None,
        force: bool = False,
    ) -> Registration:
        """Returns only after the commit."""
        request = Request(gallery, clean_name(name), sender, force)
        found = [await self._heads_or_error(photo) for photo in photos]
        judgements = iter(
            await self._judge(request, [heads for heads in found if isinstance(heads, list)])
        )
        async with self._database.writing() as connection:
            outcomes = [
                await self._store(connection, request, heads, next(judgements))
                if isinstance(heads, list)
                else heads
                for heads in found
            ]
            cat = await galleries.find_cat(connection, gallery, request.name)
        return Registration(cat.name if cat else request.name, cat.photos if cat else 0, outcomes)

    async def confirm(self, gallery: str, head_id: int, name: str, sender: str) -> Registration:
        """Gives a kept head to a cat, on a person's word."""
        async with self._database.writing() as connection:
            head = await galleries.get_head(connection, gallery, head_id)
            cat = await galleries.give_head(connection, gallery, head, clean_name(name), sender)
        return Registration(
            cat.name, cat.photos, [AlreadyThere() if head.cat_id == cat.id else Added()]
        )

    async def cats(self, gallery: str) -> list[Cat]:
        async with self._database.reading() as connection:
            return await galleries.list_cats(connection, gallery)

    async def _heads_or_error(self, photo: PhotoSource) -> list[NewHead] | WhichcatError:
        try:
            return await self._embeddings.worker.run(self._cat_heads, await photo())
        except (PhotoError, NoHeadError, NotACatError) as error:
            return error.alone()

    def _cat_heads(self, file: bytes) -> list[NewHead]:
        sight = self._vision.look(file)
        heads = []
        for head in sight.cats():
            jpeg = to_jpeg(portrait := sight.portrait(head))
            heads.append(
                NewHead(jpeg, self._vision.embed_stored(jpeg), flaw_of(portrait, head.confidence))
            )
        return heads

    async def _judge(self, request: Request, photos: list[list[NewHead]]) -> list[Judgement]:
        roster = await self._naming.rosters.get(request.gallery)
        async with self._database.reading() as connection:
            stored = await galleries.vectors_of_cat(
                connection, request.gallery, request.name, self._embeddings.space
            )
        judge = Judge(request.name, stored, roster, self._vision.metric, self._vision.rules)
        return await self._embeddings.worker.run(
            partial(judge.judge, photos, can_ask=bool(request.sender))
        )

    async def _store(
        self,
        connection: AsyncConnection,
        request: Request,
        heads: Sequence[NewHead],
        judgement: Judgement,
    ) -> Outcome:
        cat = await galleries.find_cat(connection, request.gallery, request.name)
        doubt = judgement.doubt
        for head in heads:
            known = await galleries.find_portrait(connection, request.gallery, head.portrait)
            if known and cat and known.cat_id == cat.id:
                return AlreadyThere()
            if known and known.cat_name and head is judgement.head and doubt != SeveralCats():
                doubt = RegisteredAs(known.cat_name)

        if doubt and not request.force:
            in_question = heads if doubt == SeveralCats() else [judgement.head]
            return Doubted(
                doubt,
                {
                    (await self._keep(connection, request, head)).id: head.portrait
                    for head in in_question
                    if request.sender
                },
            )
        try:
            kept = await self._keep(connection, request, judgement.head)
            await galleries.give_head(
                connection, request.gallery, kept, request.name, request.sender
            )
        except CatFullError as error:
            return error.alone()
        return Added()

    async def _keep(
        self, connection: AsyncConnection, request: Request, head: NewHead
    ) -> StoredHead:
        space = self._embeddings.space
        return await galleries.keep_head(
            connection, request.gallery, head.portrait, space, head.vector, request.sender
        )
