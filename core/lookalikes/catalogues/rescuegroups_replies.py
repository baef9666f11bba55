"""The parts of RescueGroups.org's JSON:API replies that whichcat reads."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, NonNegativeInt
from pydantic.alias_generators import to_camel

# Postgres holds no NUL in text.
Stored = Annotated[str, AfterValidator(lambda text: text.replace("\0", ""))]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, frozen=True)


class Size(_Part):
    url: Stored | None = None


class Attributes(_Part):
    """Of an animal, a picture or an organisation. Any of them may be missing."""

    name: str | None = None
    breed_string: str | None = None
    breed_primary: str | None = None
    url: str | None = None
    adoption_url: str | None = None
    order: int | None = None
    large: Size | None = None
    original: Size | None = None

    @property
    def picture_url(self) -> str | None:
        return next((size.url for size in (self.large, self.original) if size and size.url), None)


class Reference(_Part):
    type: str
    id: Stored


class Relationship(_Part):
    data: list[Reference] | Reference | None = None


class Resource(Reference):
    attributes: Attributes = Attributes()
    relationships: dict[str, Relationship] = {}

    def related(self, kind: str) -> list[tuple[str, str]]:
        data = self.relationships.get(kind, Relationship()).data or []
        return [(each.type, each.id) for each in (data if isinstance(data, list) else [data])]


class Meta(_Part):
    count: NonNegativeInt
    pages: NonNegativeInt = 0


class Page(_Part):
    meta: Meta
    data: list[Resource] = []
    included: list[Resource] = []
