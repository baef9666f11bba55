"""What the buttons about look-alikes do."""

from typing import Literal

from pydantic import BaseModel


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


LookalikeAction = FindLookalikes | MoreLookalikes | FetchStarter
