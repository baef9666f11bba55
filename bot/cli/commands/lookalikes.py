"""The command that lists look-alikes, with one line of output for each photo."""

from dataclasses import asdict

from bot.chat.wording.lookalikes import HOW_TO_ADD_PETS, describe, species_in
from bot.cli.asking import answers_in_order
from bot.cli.commands.naming import NO_FACE
from bot.cli.report import DECIMALS, Report, about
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
        if not found:
            report.result({"photo": photo, "species": None, "pets": []}, about(photo, NO_FACE))
        else:
            pets = [
                {
                    "id": match.pet.id,
                    "name": match.pet.details.name,
                    "species": match.pet.species,
                    "distance": round(match.distance, DECIMALS),
                    **{field: text for field, text in asdict(match.pet.details).items() if text},
                }
                for match in found.lookalikes
            ]
            lines = describe([match.pet for match in found.lookalikes]) or [
                "No pets to compare with."
            ]
            fields: dict[str, object] = {"photo": photo, "species": found.species, "pets": pets}
            report.result(fields, "\n  ".join([about(photo, ""), *lines]))
            lacks_pets |= not pets
    if lacks_pets:
        report.remark(f"Add pets to compare with: {HOW_TO_ADD_PETS}")
