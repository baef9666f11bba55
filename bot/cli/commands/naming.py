"""The command that names cats, with one line of output for each photo."""

from functools import partial

from bot import shapes
from bot.chat.wording.results import REFLECTION, describe
from bot.cli.asking import answers_in_order
from bot.cli.report import NO_FACE, Report, about, no_cats_in
from core.app import App
from models.heads import Species

NOT_A_CAT = {Species.DOG: "That is a dog.", Species.HUMAN: "That is a person."}


async def who(app: App, report: Report, gallery: str, photos: list[str]) -> None:
    ask = partial(app.naming.who, gallery)
    async for photo, answer in answers_in_order(app.worker, report, "Naming", photos, ask):
        said = [
            describe(face) if face.cat else NOT_A_CAT[face.head.species] for face in answer.faces
        ]
        said += [REFLECTION] if answer.reflections else []
        report.result(
            {"photo": photo, **shapes.who(answer)}, about(photo, " ".join(said) or NO_FACE)
        )
    if not (await app.naming.rosters.get(gallery)).names:
        report.remark(no_cats_in(gallery))
