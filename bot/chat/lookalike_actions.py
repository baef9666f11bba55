"""What the buttons about look-alikes do."""

from typing import Literal

from pydantic import BaseModel


class FindLookalikes(BaseModel):
    kind: Literal["lookalikes"] = "lookalikes"
    head: int


LookalikeAction = FindLookalikes
