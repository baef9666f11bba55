"""A chat whose commands would show if one were lost, made twice or made out of order."""

from dataclasses import dataclass, field

from benchmarks.reliability.stage import Stage
from bot.chat.wording.errors import GIVEN_UP
from core.galleries.cats import Galleries
from core.storage import changes
from core.storage.database import Database, open_database
from core.storage.engines.urls import backend_at
from tests.photos import chelsea

INTERRUPTED = "I was interrupted, but"
SCRIPT = (
    ("/register Tom", [chelsea(), chelsea(1)], "Registered Tom with 2 photos"),
    ("/rename Tom -> Kit", [], "Tom is now called Kit"),
    ("/register Kit", [], "Now send me a few photos of Kit"),
    ("", [chelsea(2)], "1 more photo of Kit, 3 in all"),
    ("/rename Kit", [], "new name?"),
    ("Bo", [], "Kit is now called Bo"),
    ("/forget Bo", [], "I have forgotten Bo"),
    ("/undo", [], "Undone: forgetting Bo"),
    ("", [chelsea(1)], "That is Bo"),
    ("/settings", [], "This gallery's key"),
)
# The newest first. An undone change is not listed, and its undoing is.
JOURNAL = ["settings", "forget", "rename", "add", "rename", "add"]


@dataclass(slots=True)
class Household:
    chat: int
    expected: dict[int, str] = field(default_factory=dict)
    """Words of the answer to each message."""

    async def play(self, stage: Stage) -> None:
        """Sends the whole script at once, and then presses a button of its last answer."""
        for text, photos, words in SCRIPT:
            self.expected[stage.telegram.push_album(self.chat, text, photos)[0]] = words
        answers = [await stage.answer_to(message) for message in self.expected]
        if button := answers[-1].buttons.get("Answer only when asked"):
            self.expected[press := stage.telegram.push_press(self.chat, button)] = "Saved."
            await stage.answer_to(press)

    async def check(self, stage: Stage, database: Database) -> None:
        answers = {message: stage.answers[message] for message in self.expected}
        assert all(answer.chat == self.chat for each in answers.values() for answer in each)
        gallery = f"telegram:{self.chat}"
        cats = [(cat.name, cat.photos) for cat in await Galleries(database).all_cats(gallery)]
        async with database.reading() as connection:
            journal = [change.kind for change in await changes.standing(connection, gallery)]
        texts = [[answer.text for answer in each] for each in answers.values()]
        if any(GIVEN_UP in each for each in texts):
            # The rest of the script means something else now, but registrations still count.
            confirmed = [
                each
                for each in texts
                if any("Registered" in text or "done: adding" in text for text in each)
            ]
            assert journal.count("add") == len(confirmed), (texts, journal)
            return
        for words, each in zip(self.expected.values(), texts, strict=True):
            assert all(words in text or text.startswith(INTERRUPTED) for text in each), texts
        assert (cats, journal) == ([("Bo", 3)], JOURNAL), (texts, cats, journal)


async def check_all(stage: Stage, households: list[Household]) -> dict[str, int]:
    async with open_database(backend_at(stage.database_url)) as database:
        for household in households:
            await household.check(stage, database)
    sent = [message for household in households for message in household.expected]
    assert set(stage.answers) == set(sent), "an album was answered twice"
    texts = [[answer.text for answer in stage.answers[message]] for message in sent]
    return {
        "chats": len(households),
        "messages, all answered": len(sent),
        "answered more than once": sum(len(each) > 1 for each in texts),
        "answered from their committed change": sum(
            each[-1].startswith(INTERRUPTED) for each in texts
        ),
        "dropped with an apology": sum(GIVEN_UP in each for each in texts),
    }
