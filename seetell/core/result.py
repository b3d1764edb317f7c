"""The results that every interface returns. docs/result.md describes them for users."""

from itertools import groupby
from typing import Any, Literal, Self

import pydantic
from pydantic import BaseModel

from seetell.core.errors import DocumentError
from seetell.core.geometry import Polygon
from seetell.core.schema import FIELDS, DocumentType, Subtype
from seetell.core.text import Line, PageText, Unit

FORMAT = 1


class Region(BaseModel):
    page: int
    polygon: Polygon


class Value(BaseModel):
    """Something printed: as it stands, normalised, how likely it is right, and where it is."""

    text: str
    value: str | None = None
    confidence: float
    regions: list[Region]
    # These two are written only for a value that a person has set. `original` is what was extracted, if anything.
    corrected: bool = pydantic.Field(default=False, exclude_if=lambda corrected: not corrected)
    original: "Value | None" = pydantic.Field(default=None, exclude_if=lambda original: original is None)


Row = dict[str, Value | None]


class Check(BaseModel):
    name: str
    passed: bool
    detail: str


class Failure(BaseModel):
    code: str
    message: str

    @classmethod
    def of(cls, error: DocumentError) -> "Failure":
        return cls(code=error.code, message=error.message)


class PageSize(BaseModel):
    number: int = 0  # its place in its PDF or TIFF, from 1; left out, it is its place in the result
    width: int | float
    height: int | float
    unit: Unit


class Posting(BaseModel):
    """What goes into the books. Amounts are negative for a credit note or a refund."""

    net: str | None = None
    tax: str | None = None
    gross: str | None = None
    currency: str | None = None
    due_date: str | None = None


class ReviewReason(BaseModel):
    code: str
    field: str | None = None
    message: str


class Vendor(BaseModel):
    """The entry of the user's vendor list, or the vendor of earlier approved documents, that a document is from."""

    id: str | None = None
    name: str
    matched_by: str


class Review(BaseModel):
    """A person's decision."""

    state: Literal["approved", "rejected"]
    by: str | None = None
    at: str  # in UTC, as in 2027-01-05T09:12:00Z


class Outcome(BaseModel):
    """What every kind of result says of its document."""

    format: int = FORMAT
    source: str
    file: str = ""  # the file as it was named; left out, it is `source`
    sha256: str | None = None
    model: str | None = None
    status: Literal["ok", "failed"] = "ok"
    error: Failure | None = None
    pages: list[PageSize] = []

    @pydantic.model_validator(mode="after")
    def _default_to_a_whole_file(self) -> Self:
        self.file = self.file or self.source
        for place, page in enumerate(self.pages, 1):
            page.number = page.number or place
        return self


class Extraction(Outcome):
    type: DocumentType | None = None
    subtype: Subtype | None = None
    fields: Row = pydantic.Field(default_factory=lambda: dict.fromkeys(FIELDS))
    items: list[Row] = []
    taxes: list[Row] = []
    custom: Row = {}
    checks: list[Check] = []
    posting: Posting | None = None
    confidence: float | None = None  # the probability that it can be posted unseen
    needs_review: bool = True
    review_reasons: list[ReviewReason] = []
    vendor: Vendor | None = None
    review: Review | None = None

    @pydantic.field_validator("fields")
    @classmethod
    def _with_every_field(cls, fields: Row) -> Row:
        """A result that was stored before a field was added to the schema has null for it."""
        return dict.fromkeys(FIELDS) | fields

    def model_post_init(self, _: Any) -> None:
        if self.error and self.needs_review and not self.review_reasons:
            self.review_reasons = [ReviewReason(code="unreadable", message=self.error.message)]


class Reading(Outcome):
    lines: list[Line] = []

    def page_texts(self) -> list[PageText]:
        lines = {number: tuple(same) for number, same in groupby(self.lines, lambda line: line.page)}
        return [
            PageText(n, page.width, page.height, page.unit, lines.get(n, ())) for n, page in enumerate(self.pages, 1)
        ]


class Answer(Outcome):
    question: str
    answer: Value | None = None


class Findings(BaseModel):
    """What an extraction model returns: values as printed, not yet normalised or checked."""

    type: DocumentType
    subtype: Subtype | None = None
    type_confidence: float = 1.0
    fields: dict[str, Value] = {}
    items: list[dict[str, Value]] = []
    taxes: list[dict[str, Value]] = []
    custom: dict[str, Value] = {}  # the fields that a fine-tuned model has learned beyond the schema
    # For a field that was not found, the probability that it is printed all the same.
    missed: dict[str, float] = {}
    # The weights of the evidence for the whole document's confidence (see `interpret.review`), where they are fitted.
    calibration: dict[str, float] = {}
    # Further places that the model takes for a field, such as another invoice's number on a later page.
    repeats: dict[str, list[Value]] = {}
