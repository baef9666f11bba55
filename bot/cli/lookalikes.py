"""The command that lists look-alikes, with one line of output for each photo."""

from dataclasses import asdict
from pathlib import Path

from bot.chat.lookalike_wording import HOW_TO_ADD_PETS, describe, species_in
from bot.cli.questions import NO_FACE
from bot.cli.report import DECIMALS, Report, about
from core.app import App
from core.errors import NoHeadError, PhotoError
from core.files import read_photo


async def lookalike(
    app: App, report: Report, gallery: str, photos: list[str], top: int, only: str
) -> None:
    lacks_pets = False
    for photo in report.track(photos, "Comparing"):
        try:
            found = await app.lookalikes.of_main_face(
                gallery, read_photo(Path(photo)), top, species_in(only)
            )
        except PhotoError as error:
            report.failure(photo, error)
        except NoHeadError:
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
