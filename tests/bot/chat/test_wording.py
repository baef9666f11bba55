"""Every sentence for a chat can be extracted, and is said in its message's language."""

import ast
import re
from functools import partialmethod
from pathlib import Path
from string import Formatter
from types import SimpleNamespace

import pytest
from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo

from bot.chat.commands import COMMANDS
from bot.chat.handlers import who
from bot.chat.messages import Message
from bot.chat.wording import text
from bot.chat.wording.changes import as_made, deed
from bot.chat.wording.errors import APOLOGY, explain
from core import errors
from core.entities import Kind
from tests.command import saved, whichcat
from tests.photos import cat_photos, chelsea, dog, no_head, person, side_by_side, zipped

BOT = Path(__file__).parents[3] / "bot"
# Its letters are Cyrillic, and it has three plural forms.
PSEUDO = "ru"
NAME = "{0} 100%s {name}"
DATA = re.compile(
    rf"{re.escape(NAME)}|Mochi|Luna|Lunna|\S+\.jpg|(telegram|discord):\S+|local"
    rf"|/({'|'.join(COMMANDS)})\b|whichcat catalog fetch oxford --limit"
)


def pseudo(english):
    def letters(found):
        return found[0] if len(found[0]) > 1 else chr(0x430 + ord(found[0].lower()) - ord("a"))

    return re.sub(r"\{\w+\}|[A-Za-z]", letters, english)


def placeholders(sentence):
    return {field for _, field, _, _ in Formatter().parse(sentence) if field is not None}


def forms_of(message):
    return (message,) if isinstance(message, str) else message


def english_in(said):
    return re.findall("[A-Za-z]+", DATA.sub("", said))


@pytest.fixture(scope="module")
def extracted():
    return {message for _file, _line, message, *_ in extract_from_dir(BOT)}


@pytest.fixture
def _in_pseudo_language(extracted, tmp_path, monkeypatch):
    catalogue = Catalog(PSEUDO, fuzzy=False)
    for message in extracted:
        one, *more = map(pseudo, forms_of(message))
        catalogue.add(message, (one, *more, *more) if more else one)
    folder = tmp_path / PSEUDO / "LC_MESSAGES"
    folder.mkdir(parents=True)
    with (folder / f"{text.DOMAIN}.mo").open("wb") as file:
        write_mo(file, catalogue)
    monkeypatch.setattr(text, "LOCALES", tmp_path)
    monkeypatch.setattr(Message, "__init__", partialmethod(Message.__init__, language=PSEUDO))


def calls_of(*functions):
    for file in BOT.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in functions:
                yield node


def test_each_marked_sentence_is_extracted_and_gets_its_values(extracted):
    marked = set()
    for call in calls_of("_", "ngettext"):
        # Anything but a literal raises, since no extractor could read it.
        forms = tuple(map(ast.literal_eval, call.args[:2]))
        marked.add(forms if len(forms) > 1 else forms[0])
        for form in forms:
            counted = {"count"} if len(forms) > 1 else set()
            assert placeholders(form) == counted | {value.arg for value in call.keywords}, form
    assert marked == extracted
    assert ("{count} day ago", "{count} days ago") in extracted


def test_no_words_hide_in_what_is_not_translated():
    for call in calls_of("layout", "verbatim", "join"):
        first = call.args[0]
        for part in first.values if isinstance(first, ast.JoinedStr) else [first]:
            if isinstance(part, ast.Constant):
                assert not english_in(re.sub(r"\{\w+\}", "", part.value))


@pytest.mark.usefixtures("_in_pseudo_language")
def test_the_language_chooses_the_plural():
    photos = text.ngettext("{count} day ago", "{count} days ago", 21)
    assert (photos, photos.to(PSEUDO)) == ("21 days ago", pseudo("21 day ago"))
    assert photos.to("a language without a catalogue") == "21 days ago"


@pytest.mark.usefixtures("_in_pseudo_language")
def test_the_command_line_stays_english():
    ran = whichcat("register", "Tom", saved("a.jpg", chelsea()))
    assert "Registered Tom with 1 photo." in ran.out


@pytest.mark.usefixtures("_in_pseudo_language")
def test_no_error_is_explained_in_english():
    for error in [Exception(), *map(errors.UnreadableFileError, errors.ZipFault)]:
        assert not english_in(explain(error).to(PSEUDO))


@pytest.mark.usefixtures("_in_pseudo_language")
async def test_a_conversation_has_no_english_left(door, monkeypatch):
    def checked(reply):
        assert reply.text != APOLOGY.to(PSEUDO)
        assert not english_in("\n".join([reply.text, *reply.buttons])), reply.text
        return reply

    async def say(typed="", *photos):
        return checked(await door.one(typed, photos))

    async def press(reply, label):
        return checked(await door.press(reply, pseudo(label)))

    for typed in ("/start", "/help", "/dance", "/cats", "/history", "/undo", "/who", "/settings"):
        await say(typed)
    await say("/lookalike", person())
    assert NAME in (await say(f"/register {NAME}", chelsea(), no_head(), dog())).text
    await say("/register Mochi", *cat_photos("Mochi")[:3])
    await say("/register Luna", chelsea())
    await press(await say("", cat_photos("Mochi")[3], person()), "Wrong cat")
    await press(await say("", cat_photos("Luna")[0]), "Find look-alikes")
    await say("/same", chelsea(), chelsea(1))
    await say("/import", zipped({"Luna/1.jpg": cat_photos("Luna")[0], "Luna/2.jpg": no_head()}))
    await press(await press(await say("/cat Mochi"), "Photo 1"), "Remove it")
    await press(await say("/rename Luna\nLunna"), "Undo")
    for typed in ("/cat Lunna", "/archive Luna", "/restore", "/seen", "/export", "/history"):
        await say(typed)
    monkeypatch.setattr(who, "MOST_BUTTONS", 1)
    await press(await say("", side_by_side(chelsea(1), cat_photos("Pixel")[0])), "Cat 2")
    await say("/privacy")


@pytest.mark.usefixtures("_in_pseudo_language")
async def test_a_deletion_is_confirmed_in_the_words_that_were_asked_for(page):
    question = await page.press(await page.one("/privacy"), pseudo("Delete everything"))
    assert f'"{pseudo("delete everything")}"' in question.text
    reply = await page.answer(question, pseudo("delete everything"))
    assert reply.text.startswith(pseudo("Everything is deleted."))


@pytest.mark.usefixtures("_in_pseudo_language")
async def test_the_queue_apologises_in_the_language_of_the_message(door, app, monkeypatch):
    monkeypatch.setattr(app.galleries, "all_cats", None)
    assert (await door.one("/cats")).text == pseudo(APOLOGY)


@pytest.mark.parametrize("kind", Kind)
def test_each_kind_of_change_has_words_for_its_undoing(kind):
    change = SimpleNamespace(kind=kind, names=["Bo", "Luna"], is_reversal=True)
    assert as_made(change) == f"undoing {deed(change)}"
