"""The command that lists look-alikes, with one line of output for each photo."""

from pathlib import Path

from bot.cli.questions import NO_FACE
from bot.cli.report import DECIMALS, Report
from core.app import App
from core.errors import NoHeadError, PhotoError
from core.files import read_photo


async def lookalike(app: App, report: Report, gallery: str, photos: list[str], top: int) -> None:
    lacks_pets = False
    for photo in report.track(photos, "Comparing"):
        try:
            found = await app.lookalikes.of_photo(gallery, read_photo(Path(photo)), top)
        except PhotoError as error:
            report.failure(photo, error)
        except NoHeadError:
            report.result({"photo": photo, "species": None, "pets": []}, f"{photo}: {NO_FACE}")
        else:
            pets = [
                {
                    "id": match.pet.id,
                    "name": match.pet.name,
                    "species": match.pet.species,
                    "distance": round(match.distance, DECIMALS),
                }
                for match in found.lookalikes
            ]
            names = ", ".join(f"{pet['name']} ({pet['species']})" for pet in pets)
            fields: dict[str, object] = {"photo": photo, "species": found.species, "pets": pets}
            report.result(fields, f"{photo}: {names or 'No pets to compare with.'}")
            lacks_pets |= not pets
    if lacks_pets:
        report.remark("Add pets to compare with: whichcat catalog add FOLDER")
