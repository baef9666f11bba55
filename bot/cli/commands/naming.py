"""The commands that ask about photos: which cat, the same cat, and its look-alikes."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from bot import shapes
from bot.chat.wording.errors import explain
from bot.chat.wording.results import (
    HOW_TO_ADD_PETS,
    LIKENESS,
    advice_on,
    describe,
    describe_pair,
    describe_pets,
    species_in,
)
from bot.cli.commands.running import NO_FACE, Report, about, no_cats_in, open_vision
from bot.settings import Settings
from core.app import App
from core.errors import NoHeadError, NotACatError, PhotoError
from core.images.files import read_photo
from core.lookalikes.finder import Resemblance
from core.recognition.verification import Likeness, main_cat, verify
from core.worker import Worker
from models.heads import Species

NOT_A_CAT = {Species.DOG: "That is a dog.", Species.HUMAN: "That is a person."}
Result = TypeVar("Result")


async def who(app: App, report: Report, gallery: str, photos: list[str]) -> None:
    ask = partial(app.naming.who, gallery)
    async for photo, answer in _answers_in_order(app.worker, report, "Naming", photos, ask):
        said = [
            describe(face) if face.cat else NOT_A_CAT[face.head.species] for face in answer.faces
        ]
        reasons = {number: face.reason for number, face in enumerate(answer.faces, 1)}
        advice = advice_on(reasons, answer.reflections)
        if len(said) > 1:
            numbered = [f"{number}. {line}" for number, line in enumerate(said, 1)]
            text = "\n  ".join([about(photo, ""), *numbered, *advice])
        else:
            text = about(photo, " ".join([*said, *advice]) or NO_FACE)
        report.result({"photo": photo, **shapes.who(answer)}, text)
    if not (await app.naming.rosters.get(gallery)).names:
        report.remark(no_cats_in(gallery))


def verify_pair(report: Report, photos: tuple[str, str]) -> None:
    vision = open_vision(Settings.load())
    portraits, reasons = [], []
    for photo in photos:
        try:
            portraits.append(main_cat(vision, read_photo(Path(photo))))
        except PhotoError as error:
            report.failure(photo, error)
        except (NoHeadError, NotACatError) as error:
            reasons.append(about(photo, explain(error)))
    if report.has_failed:
        return
    for reason in reasons:
        report.remark(reason)
    found = None if reasons else verify(vision, portraits[0], portraits[1])
    said = describe_pair(found) if found else LIKENESS[Likeness.UNSURE]
    report.result(shapes.verification(found), said)


async def lookalike(
    app: App, report: Report, gallery: str, photos: list[str], top: int, only: str
) -> None:
    async def ask(file: bytes) -> Resemblance | None:
        try:
            return await app.lookalikes.of_main_face(gallery, file, top, species_in(only))
        except NoHeadError:
            return None

    lacks_pets = False
    async for photo, found in _answers_in_order(app.worker, report, "Comparing", photos, ask):
        text = about(photo, NO_FACE)
        if found:
            pets = [match.pet for match in found.lookalikes]
            lines = list(map(str, describe_pets(pets))) or ["No pets to compare with."]
            text = "\n  ".join([about(photo, ""), *lines])
            lacks_pets |= not pets
        report.result({"photo": photo, **shapes.lookalikes(found)}, text)
    if lacks_pets:
        report.remark(f"Add pets to compare with: {HOW_TO_ADD_PETS}")


async def _answers_in_order(
    worker: Worker,
    report: Report,
    label: str,
    photos: list[str],
    ask: Callable[[bytes], Awaitable[Result]],
) -> AsyncGenerator[tuple[str, Result], None]:
    """Keeps the whole pool at work. A file that can't be read is reported in its place."""

    async def answer(photo: str) -> Result:
        return await ask(await asyncio.to_thread(read_photo, Path(photo)))

    begun: deque[asyncio.Task[Result]] = deque()
    try:
        for done, photo in enumerate(report.track(photos, label)):
            # The first photo loads the gallery, which the others then share.
            ahead = worker.threads + 1 if done else 1
            begun += map(asyncio.create_task, map(answer, photos[done + len(begun) : done + ahead]))
            try:
                yield photo, await begun.popleft()
            except PhotoError as error:
                report.failure(photo, error)
    finally:
        for task in begun:
            task.cancel()
        await asyncio.gather(*begun, return_exceptions=True)
