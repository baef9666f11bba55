"""Remembers a chat's answers: which cats were seen, and which strangers keep coming."""

import time
from dataclasses import dataclass, replace

from sqlalchemy.ext.asyncio import AsyncConnection

from core.entities import Cat, LastSeen, Verdict
from core.galleries.copies import Copies
from core.galleries.embeddings import Embeddings
from core.galleries.naming import Answer, CatHead, Face
from core.galleries.strangers import Strangers
from core.images.photos import to_jpeg
from core.recognition.anchors import ANCHORS
from core.recognition.vote import Candidate, Caveat, Decision, Roster
from core.storage import galleries, sightings
from core.storage.database import Database
from core.storage.galleries import StoredHead
from core.storage.sightings import Sighting


@dataclass(frozen=True, slots=True)
class Seen:
    """A cat's face in a photo, with what the buttons about it need."""

    face: Face
    cat: CatHead
    head: int
    portrait: bytes
    """A JPEG, since the replies of hundreds of chats may wait for their platform at once."""
    suggested: list[Cat]
    owner: int | None
    """The cat in the vote that has this very photo."""
    seen_at: float
    earlier: tuple[int, ...] = ()
    """Kept heads that seem to be the same unknown cat."""


@dataclass(frozen=True, slots=True)
class Sightings:
    _database: Database
    _embeddings: Embeddings
    _copies: Copies
    _strangers: Strangers

    async def record(self, gallery: str, answer: Answer, sender: str) -> list[Seen]:
        """Keeps the cats' heads outside the gallery, and counts each match as a sighting."""
        cats = [(face, face.cat) for face in answer.faces if face.cat]
        if not cats:
            return []
        has_names = any(face.decision.suggested for face, _ in cats)
        denied = await self._copies.denied_heads(gallery) if has_names else {}
        # Pillow's encoder keeps the interpreter's lock, so a thread would not free the event loop.
        jpegs = [
            await self._copies.as_stored(to_jpeg(answer.portraits[face.head]), cat.vector, denied)
            for face, cat in cats
        ]
        now, space, found = time.time(), self._embeddings.space, []
        async with self._database.writing() as connection:
            for (face, cat), jpeg in zip(cats, jpegs, strict=True):
                head = await galleries.keep_head(
                    connection, gallery, jpeg, space, cat.vector, sender
                )
                found.append(await _note(connection, gallery, face, cat, head, jpeg, now))
        found = _each_cat_once(found)
        return [await self._with_earlier_heads(gallery, answer.roster, seen) for seen in found]

    async def last_seen(self, gallery: str) -> list[LastSeen]:
        async with self._database.reading() as connection:
            return await sightings.last_seen(connection, gallery)

    async def _with_earlier_heads(self, gallery: str, roster: Roster, seen: Seen) -> Seen:
        if seen.face.decision.verdict is not Verdict.UNKNOWN:
            return seen
        earlier = await self._strangers.earlier_heads(gallery, roster, seen.cat.point, seen.seen_at)
        return replace(seen, earlier=earlier)


async def _note(
    connection: AsyncConnection,
    gallery: str,
    face: Face,
    cat: CatHead,
    head: StoredHead,
    jpeg: bytes,
    now: float,
) -> Seen:
    sighting = await sightings.note(connection, gallery, head.digest, now)
    owner = await _voting_cat(connection, gallery, head.cat_name) if head.cat_name else None
    if owner:
        decision, suggested = _as_registered(face.decision, owner), [owner]
        cat = replace(cat, flaw=None)
    else:
        decision, suggested = await _without_denied(connection, gallery, face.decision, sighting)
    if decision.name and sighting.denied_cat_id != suggested[0].id:
        await sightings.count_match(connection, sighting, suggested[0].id)
    corrected = Face(face.head, decision, cat)
    owner_id = owner.id if owner else None
    return Seen(corrected, cat, head.id, jpeg, suggested, owner_id, sighting.seen_at)


def _each_cat_once(found: list[Seen]) -> list[Seen]:
    """What people have said of a photo's faces can change which of them is a cat "again"."""

    def doubt(row: int) -> tuple[bool, bool, bool]:
        decision = found[row].face.decision
        return not found[row].owner, not decision.name, decision.caveat is Caveat.REPEATED

    settled, taken = list(found), set()
    for row in sorted(range(len(found)), key=doubt):
        seen, decision = found[row], found[row].face.decision
        if len(seen.suggested) != 1:
            continue
        if seen.suggested[0].id in taken and not seen.owner:
            decision = replace(decision, verdict=Verdict.UNSURE, caveat=Caveat.REPEATED)
        elif decision.caveat is Caveat.REPEATED:
            decision = replace(decision, caveat=None)
        taken.add(seen.suggested[0].id)
        settled[row] = replace(seen, face=replace(seen.face, decision=decision))
    return settled


def _as_registered(decision: Decision, owner: Cat) -> Decision:
    """A person has said which cat this very photo shows, and the vote must not contradict them."""
    if decision.name == owner.name:
        return decision
    anchors = min(owner.photos, ANCHORS)
    return Decision(Verdict.MATCH, suggested=(Candidate(owner.name, 0, anchors, anchors),))


async def _without_denied(
    connection: AsyncConnection, gallery: str, decision: Decision, sighting: Sighting
) -> tuple[Decision, list[Cat]]:
    left: dict[Candidate, Cat] = {}
    for candidate in decision.suggested:
        cat = await _voting_cat(connection, gallery, candidate.name)
        if cat and cat.id != sighting.denied_cat_id:
            left[candidate] = cat
    verdict = decision.verdict if left else Verdict.UNKNOWN
    caveat = decision.caveat if left else None
    return Decision(verdict, decision.candidates, tuple(left), caveat), list(left.values())


async def _voting_cat(connection: AsyncConnection, gallery: str, name: str) -> Cat | None:
    cat = await galleries.find_cat(connection, gallery, name)
    return cat if cat and not cat.is_archived else None
