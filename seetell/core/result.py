"""The results that every interface returns. docs/result.md describes them for users."""

from itertools import groupby
from typing import Literal, get_args

import pydantic
from pydantic import BaseModel

from seetell.core.errors import DocumentError
from seetell.core.geometry import Polygon
from seetell.core.text import Line, PageText, Unit

FORMAT = 1
FIELDS = (
    "vendor_name", "vendor_address", "vendor_phone", "vendor_tax_id",
    "customer_name", "customer_address", "customer_tax_id",
    "document_number", "purchase_order", "date", "time", "due_date", "payment_terms", "currency",
    "subtotal", "discount", "shipping", "service_charge", "tax", "tip", "rounding", "total",
    "amount_paid", "change", "amount_due", "payment_method", "payment_reference", "iban",
)  # fmt: skip
ITEM_COLUMNS = ("description", "quantity", "unit_price", "amount", "code", "unit", "discount", "tax_rate")
TAX_COLUMNS = ("rate", "base", "amount")
AMOUNT_FIELDS = FIELDS[FIELDS.index("subtotal") : FIELDS.index("amount_due") + 1]

DocumentType = Literal["receipt", "invoice", "credit_note", "other"]
DOCUMENT_TYPES: tuple[DocumentType, ...] = get_args(DocumentType)


class Region(BaseModel):
    page: int
    polygon: Polygon


class Value(BaseModel):
    """Something printed: as it stands, normalised, how likely it is right, and where it is."""

    text: str
    value: str | None = None
    confidence: float
    regions: list[Region]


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
    width: int | float
    height: int | float
    unit: Unit


class Outcome(BaseModel):
    """What every kind of result says of its document."""

    format: int = FORMAT
    source: str
    sha256: str | None = None
    model: str | None = None
    status: Literal["ok", "failed"] = "ok"
    error: Failure | None = None
    pages: list[PageSize] = []


class Extraction(Outcome):
    type: DocumentType | None = None
    fields: Row = pydantic.Field(default_factory=lambda: dict.fromkeys(FIELDS))
    items: list[Row] = []
    taxes: list[Row] = []
    custom: Row = {}
    checks: list[Check] = []
    needs_review: bool = True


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
    fields: dict[str, Value] = {}
    items: list[dict[str, Value]] = []
    taxes: list[dict[str, Value]] = []
    # Further places that the model takes for a field, such as another invoice's number on a later page.
    repeats: dict[str, list[Value]] = {}
