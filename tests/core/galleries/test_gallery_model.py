"""Random runs of gallery operations, beside a model made of two dictionaries."""

import asyncio
from contextlib import AsyncExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pytest
from hypothesis import settings, stateful
from hypothesis.strategies import booleans, integers, sampled_from

from core import errors, limits
from core.app import open_app
from core.galleries.corrections import Claim
from core.permissions import HOST
from core.recognition.anchors import choose_anchors
from core.recognition.vote import Roster
from core.storage import chats
from core.storage.engines.urls import backend_at
from core.storage.pictures import Space, load_vectors
from tests.database import kept_heads, on_both_databases

PHOTOS, MOST_PHOTOS, MOST_CATS = 6, 3, 3
NAMES = sampled_from(["Tom", "TOM", "Zoë", "zoë", "a_b", "a b"])
PICKS = integers(0, PHOTOS - 1)


@dataclass
class Model:
    """A cat is its name, and is there while a photo is its own."""

    owners: dict = field(default_factory=dict)
    archived: set = field(default_factory=set)

    @property
    def names(self):
        return sorted(set(self.owners.values()), key=str.lower)

    def photos(self, name):
        return sorted(photo for photo, owner in self.owners.items() if owner == name)

    def spelling(self, name):
        return next((known for known in self.names if known.lower() == name.lower()), None)

    def give(self, photos, name):
        if name in self.archived:
            raise errors.ArchivedError(name)
        self.owners |= dict.fromkeys(photos, name)
        if len(self.photos(name)) > MOST_PHOTOS:
            raise errors.CatFullError

    def register(self, photo, name):
        if not self.spelling(name) and len(self.names) == MOST_CATS:
            raise errors.GalleryFullError
        self.give([photo], self.spelling(name) or name)

    def rename(self, name, new):
        if self.spelling(new) not in {None, name}:
            raise errors.NameTakenError(new)
        self.owners |= dict.fromkeys(self.photos(name), new)
        self.archived = {new if each == name else each for each in self.archived}

    def remove(self, photos):
        for photo in photos:
            del self.owners[photo]

    def archive(self, name, is_archived):
        (self.archived.add if is_archived else self.archived.discard)(name)


class Gallery(stateful.RuleBasedStateMachine):
    """Two apps take turns, so each one's cache must follow the other's changes."""

    keys = map("telegram:{}".format, count(-(2**52)))

    def __init__(self, run, apps):
        super().__init__()
        self.run, self.apps = run, apps
        self.start()

    def start(self):
        self.key, self.model, self.earlier = next(self.keys), Model(), []
        self.heads = self.run(kept_heads(self.app, self.key, PHOTOS))

    @property
    def app(self):
        return self.apps[0]

    def cat(self, pick):
        cats = self.run(self.app.galleries.all_cats(self.key))
        return cats[pick % len(cats)]

    def both(self, real, planned):
        after = deepcopy(self.model)
        try:
            planned(after)
        except errors.WhichcatError as error:
            with pytest.raises(type(error)):
                self.run(real)
            return
        self.run(real)
        after.archived &= set(after.names)
        if after != self.model:
            self.earlier.append(self.model)
            self.model = after
        self.apps.reverse()

    has_cats = stateful.precondition(lambda self: self.model.names)

    @stateful.initialize(name=NAMES, other=NAMES)
    def begin_with_cats(self, name, other):
        for pick, each in enumerate([name, other, name]):
            self.register(pick, each)

    @stateful.rule(pick=PICKS, name=NAMES)
    def register(self, pick, name):
        head = self.heads[pick]
        ids = {cat.name: cat.id for cat in self.run(self.app.galleries.all_cats(self.key))}
        claim = Claim(head, name, ids.get(self.model.owners.get(head)), is_confirmation=False)
        self.both(
            self.app.corrections.claim(self.key, HOST, claim),
            lambda model: model.register(head, name),
        )

    @has_cats
    @stateful.rule(pick=PICKS, name=NAMES)
    def rename(self, pick, name):
        cat = self.cat(pick)
        self.both(
            self.app.galleries.rename(self.key, HOST, cat, name),
            lambda model: model.rename(cat.name, name),
        )

    @has_cats
    @stateful.rule(pick=PICKS)
    def merge(self, pick):
        cat, into = self.cat(pick), self.cat(pick + 1)
        self.both(
            self.app.galleries.merge(self.key, HOST, cat, into),
            lambda model: model.give(model.photos(cat.name), into.name),
        )

    @has_cats
    @stateful.rule(pick=PICKS)
    def forget(self, pick):
        cat = self.cat(pick)
        self.both(
            self.app.galleries.forget(self.key, HOST, cat),
            lambda model: model.remove(model.photos(cat.name)),
        )

    @has_cats
    @stateful.rule(pick=PICKS)
    def remove_photo(self, pick):
        head = self.model.photos((cat := self.cat(pick)).name)[0]
        self.both(
            self.app.galleries.remove_photo(self.key, HOST, cat, head),
            lambda model: model.remove([head]),
        )

    @has_cats
    @stateful.rule(pick=PICKS, is_archived=booleans())
    def archive(self, pick, is_archived):
        cat = self.cat(pick)
        self.both(
            self.app.galleries.archive(self.key, HOST, cat, is_archived),
            lambda model: model.archive(cat.name, is_archived),
        )

    @stateful.rule()
    def undo(self):
        undoing = self.app.history.undo(self.key, HOST, next(self.keys))
        if self.earlier:
            self.run(undoing)
            self.model = self.earlier.pop()
        else:
            with pytest.raises(errors.NothingToUndoError):
                self.run(undoing)

    @stateful.rule()
    def become_a_supergroup(self):
        async def move(old, new):
            async with self.app.database.writing() as connection:
                await chats.move_gallery(connection, old, new)

        self.run(move(self.key, key := next(self.keys)))
        self.key = key

    @stateful.rule()
    def clean_up(self):
        self.run(self.app.delete_expired())

    @stateful.precondition(lambda self: len(self.earlier) > 5)
    @stateful.rule()
    def erase(self):
        self.run(self.app.galleries.erase_gallery(self.key, HOST))
        assert self.run(self.app.naming.rosters.get(self.key)).names == []
        self.start()

    @stateful.invariant()
    def the_cats_are_the_models(self):
        galleries, model = self.app.galleries, self.model
        assert [
            (cat.name, cat.is_archived, self.run(galleries.heads(cat)))
            for cat in self.run(galleries.all_cats(self.key))
        ] == [(name, name in model.archived, model.photos(name)) for name in model.names]

    @stateful.invariant()
    def the_vote_is_the_models(self):
        vision, vectors = self.app.vision, self.run(self.vectors())

        def place(heads):
            return vision.metric.place(np.stack([vectors[head] for head in heads]))

        def distances(roster):
            return dict(zip(roster.names, roster.measure(place(self.heads))[1].T, strict=True))

        anchors = {
            name: choose_anchors(place(self.model.photos(name)), vision.metric, vision.rules)
            for name in set(self.model.names) - self.model.archived
        }
        cached = self.run(self.app.naming.rosters.get(self.key))
        np.testing.assert_equal(distances(cached), distances(Roster(anchors, vision.rules)))

    async def vectors(self):
        space = Space("naming", self.app.vision.model.embedder_id)
        async with self.app.database.reading() as connection:
            return await load_vectors(connection, space, self.heads)


@on_both_databases
def test_a_gallery_does_what_the_model_does(database_url, vision, monkeypatch):
    monkeypatch.setattr(limits, "PHOTOS_OF_CAT", MOST_PHOTOS)
    monkeypatch.setattr(limits, "CATS_IN_GALLERY", MOST_CATS)
    with asyncio.Runner() as runner:
        stack, backend = AsyncExitStack(), backend_at(database_url)
        apps = [runner.run(stack.enter_async_context(open_app(backend, vision))) for _ in "ab"]
        try:
            stateful.run_state_machine_as_test(
                lambda: Gallery(runner.run, list(apps)),
                settings=settings(max_examples=12, stateful_step_count=25),
            )
        finally:
            runner.run(stack.aclose())
