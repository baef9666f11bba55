"""The command that lists look-alikes, with one line of output for each photo."""

from dataclasses import asdict

from bot.chat.wording.lookalikes import HOW_TO_ADD_PETS, describe, species_in
from bot.cli.asking import answers_in_order
from bot.cli.report import DECIMALS, NO_FACE, Report, about
from core.app import App
from core.errors import NoHeadError
from core.lookalikes.finder import Resemblance
from core.storage.catalogues import Pet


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
            continue
        pets = [_as_json(match.pet, match.distance) for match in found.lookalikes]
        lines = describe([match.pet for match in found.lookalikes]) or ["No pets to compare with."]
        report.result(
            {"photo": photo, "species": found.species, "pets": pets},
            "\n  ".join([about(photo, ""), *lines]),
        )
        lacks_pets |= not pets
    if lacks_pets:
        report.remark(f"Add pets to compare with: {HOW_TO_ADD_PETS}")


def _as_json(pet: Pet, distance: float) -> dict[str, object]:
    return {
        "id": pet.id,
        "name": pet.details.name,
        "species": pet.species,
        "distance": round(distance, DECIMALS),
        **{field: text for field, text in asdict(pet.details).items() if text},
    }
