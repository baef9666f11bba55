"""The command that lists look-alikes, with one line of output for each photo."""

from bot import shapes
from bot.chat.wording.lookalikes import HOW_TO_ADD_PETS, describe, species_in
from bot.cli.asking import answers_in_order
from bot.cli.report import NO_FACE, Report, about
from core.app import App
from core.errors import NoHeadError
from core.lookalikes.finder import Resemblance


async def lookalike(
    app: App, report: Report, gallery: str, photos: list[str], top: int, only: str
) -> None:
    async def ask(file: bytes) -> Resemblance | None:
        try:
            return await app.lookalikes.of_main_face(gallery, file, top, species_in(only))
        except NoHeadError:
            return None

    lacks_pets = False
    async for photo, found in answers_in_order(app.worker, report, "Comparing", photos, ask):
        text = about(photo, NO_FACE)
        if found:
            pets = [match.pet for match in found.lookalikes]
            lines = list(map(str, describe(pets))) or ["No pets to compare with."]
            text = "\n  ".join([about(photo, ""), *lines])
            lacks_pets |= not pets
        report.result({"photo": photo, **shapes.lookalikes(found)}, text)
    if lacks_pets:
        report.remark(f"Add pets to compare with: {HOW_TO_ADD_PETS}")
