"""What buttons and open questions do. They wait in the database, so these are storage formats."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from bot.chat.messages import Form
from core.entities import Verdict
from core.permissions import Editors
from core.recognition.flaws import Flaw
from core.recognition.vote import Caveat


class AboutHead(BaseModel):
    head: int
    was: int | None = None
    """The cat that had the photo, as far as the button's message said."""


class GiveHead(AboutHead):
    kind: Literal["give"] = "give"
    cat: int | str
    """An id, or the name of a cat that may be new."""
    earlier: tuple[int, ...] = ()
    is_confirmation: bool = True


class NameHead(AboutHead):
    kind: Literal["name"] = "name"
    is_new: bool = True
    earlier: tuple[int, ...] = ()


class PickCat(AboutHead):
    kind: Literal["pick"] = "pick"
    without: int | None = None
    page: int = 1


class WrongCat(AboutHead):
    kind: Literal["wrong"] = "wrong"
    cat: int


class ShowFace(BaseModel):
    """All that is said about a face. It is a button where a crowd's own would not all fit."""

    kind: Literal["face"] = "face"
    head: int
    earlier: tuple[int, ...]
    verdict: Verdict
    cats: list[tuple[int, str]]
    """The ids and names of the suggested cats."""
    reason: Flaw | Caveat | None
    owner: int | None
    needs_photos: bool
    is_gallery_empty: bool


class ShowList(BaseModel):
    kind: Literal["list"] = "list"
    of: Literal["cats", "archived", "seen", "history"]
    page: int = 1


class ShowCat(BaseModel):
    kind: Literal["cat"] = "cat"
    cat: int
    page: int = 1


class ShowPhoto(BaseModel):
    kind: Literal["photo"] = "photo"
    cat: int
    head: int


class RemovePhoto(BaseModel):
    kind: Literal["remove"] = "remove"
    cat: int
    head: int


class RunCommand(BaseModel):
    kind: Literal["command"] = "command"
    command: str
    argument: str = ""


class Undo(BaseModel):
    kind: Literal["undo"] = "undo"
    change: int


class Configure(BaseModel):
    kind: Literal["configure"] = "configure"
    answers_unasked: bool | None = None
    editors: Editors | None = None


class Erase(BaseModel):
    kind: Literal["erase"] = "erase"
    is_everything: bool


class FindLookalikes(BaseModel):
    kind: Literal["lookalikes"] = "lookalikes"
    head: int


class MoreLookalikes(BaseModel):
    """Holds the pets that come next, since the face and its vector are not kept."""

    kind: Literal["more lookalikes"] = "more lookalikes"
    pictures: list[int]
    first_number: int


class FetchStarter(BaseModel):
    kind: Literal["starter"] = "starter"
    only_asks: bool = False
    """For how the fetch is going."""


Action = Annotated[
    GiveHead
    | NameHead
    | PickCat
    | WrongCat
    | ShowFace
    | ShowList
    | ShowCat
    | ShowPhoto
    | RemovePhoto
    | RunCommand
    | Undo
    | Configure
    | Erase
    | FindLookalikes
    | MoreLookalikes
    | FetchStarter,
    Field(discriminator="kind"),
]
STORED_ACTION: TypeAdapter[Action] = TypeAdapter(Action)


class Question(BaseModel):
    """A command or a button that waits for photos or for text."""

    command: str | None
    argument: str
    button: int | None
    wants_text: bool


def form_for(action: Action) -> Form | None:
    if isinstance(action, Erase):
        return Form.ERASE_EVERYTHING if action.is_everything else Form.ERASE_OWN
    return Form.NAME if isinstance(action, NameHead) else None
