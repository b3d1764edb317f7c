"""What people marked on a page. docs/marks.md describes the results for users."""

from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from seetell.core.geometry import Polygon
from seetell.core.result import Answer, Extraction, Outcome, Region, Value

Kind = Literal["highlight", "underline", "squiggly", "box", "paragraph"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Annotation(NamedTuple):
    """A mark that a file holds as data."""

    kind: Kind
    polygons: list[Polygon]


class Mark(BaseModel):
    kind: Kind | None  # None from a model that tells only the text
    text: str
    confidence: float
    regions: list[Region]


class Marks(Outcome):
    marks: list[Mark] = Field(default_factory=list)


class Claim(BaseModel):
    """What the marks on a receipt or an invoice single out."""

    items: list[int]  # places in the extraction's `items`, from 0
    fields: list[str]
    sum: str | None  # None when nothing marked has an amount, or when a marked amount is unclear


class MarkedExtraction(Extraction):
    marks: list[Mark] = Field(default_factory=list)
    marked: Claim | None = None


class Explanation(Answer):
    """A language model's reply as `answer`, whose regions are those of `quotes`."""

    quotes: list[Value] = Field(default_factory=list)
    marks: list[Mark] = Field(default_factory=list)
