"""What one approved document teaches about its vendor."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from seetell.core.result import Extraction, Value
from seetell.core.schema import SCHEMA, DocumentType, Subtype
from seetell.core.text import PageText
from seetell.core.values.dates import read_date
from seetell.core.vendors.layout import Layout
from seetell.core.vendors.names import parse_name
from seetell.core.vendors.printings import runs_of
from seetell.core.vendors.spots import Spot, spot_of

MAX_WORDS = 300
MAX_LINES = 6  # of one value


class Place(BaseModel):
    """Where a field stood or, if it was `struck_out`, where words stood that were wrongly taken for it."""

    spots: list[Spot]
    corrected: bool = False
    struck_out: bool = False


class Lesson(BaseModel):
    format: Literal[1] = 1
    at: str  # when it was approved
    name: str
    tax_id: str | None = None
    iban: str | None = None
    date_order: str | None = None  # "DMY", "MDY" or "YMD"
    posted_currency: str | None = None
    # These two pair what was extracted with what was approved, so that the same mistake can be recognised.
    currencies: tuple[str | None, str | None] = (None, None)
    types: tuple[tuple[DocumentType | None, Subtype | None], tuple[DocumentType | None, Subtype | None]]
    words: list[str] = []  # the form's own: those that are in no item and in no value that changes
    places: dict[str, Place] = {}  # by a field's name, or by "custom.NAME"

    @property
    def vendor_key(self) -> str:
        name = parse_name(self.name)
        return f"{name.key} {name.form}"

    @property
    def rank(self) -> tuple[bool, str]:
        """A corrected document teaches more than one that was only approved, and a later one than an earlier."""
        was_changed = any(extracted != approved for extracted, approved in (self.currencies, self.types))
        return was_changed or any(place.corrected for place in self.places.values()), self.at


def is_constant(name: str) -> bool:
    """Whether a vendor prints the same text for this field every time."""
    return name in SCHEMA and (SCHEMA[name].group == "vendor" or SCHEMA[name].kind in ("iban", "bic", "account"))


def lesson_of(extracted: Extraction, result: Extraction, pages: Sequence[PageText]) -> Lesson | None:
    """None unless the result is approved and names its vendor. Without pages, no places are learned."""
    name = _value(result, "vendor_name")
    if not (result.review and result.review.state == "approved" and name):
        return None
    layout, approved = Layout(pages), _named_values(result)
    runs = {field: runs_of(layout, field, value) for field, value in approved.items()}
    struck = {f: runs_of(layout, f, value) for f, value in _named_values(extracted).items() if f not in approved}

    is_stable, is_form = layout.is_word.copy(), layout.is_word.copy()
    cells = [run for row in result.items for cell in row.values() if cell for run in runs_of(layout, "", cell)]
    for field, found in [*runs.items(), ("item", cells)]:
        for run in () if is_constant(field) else found:
            is_form[run.start : run.stop] = False
            is_stable[run.start : run.stop] &= field.startswith("customer_")  # it is the same customer next time

    places = {
        field: Place(
            spots=[spot_of(layout, run, is_stable) for run in found[:MAX_LINES]],
            corrected=field in struck or approved[field].corrected,
            struck_out=field in struck,
        )
        for field, found in (runs | struck).items()
        if found and field != "currency"  # its sign stands wherever an amount does
    }
    dates = [(layout.texts(run)[1], approved[field]) for field, found in runs.items() for run in found[:1]]
    dates += [((value.original or value).text, value) for value in approved.values()]
    words = dict.fromkeys(piece.key for piece, keep in zip(layout.pieces, is_form, strict=True) if keep)
    return Lesson(
        at=result.review.at,
        name=name,
        tax_id=_value(result, "vendor_tax_id"),
        iban=_value(result, "iban"),
        date_order=next(_orders(dates), None),
        posted_currency=result.posting.currency if result.posting else None,
        currencies=(_value(extracted, "currency"), _value(result, "currency")),
        types=((extracted.type, extracted.subtype), (result.type, result.subtype)),
        words=list(words)[:MAX_WORDS],
        places=places,
    )


def _named_values(result: Extraction) -> dict[str, Value]:
    values = result.fields | {f"custom.{name}": value for name, value in result.custom.items()}
    return {name: value for name, value in values.items() if value}


def _orders(dates: Sequence[tuple[str, Value]]) -> Iterator[str]:
    """The order in which each printed date gives its approved day, where only one does."""
    for text, value in dates:
        printed = read_date(text) if value.value and len(value.value) == len("2024-03-14") else None
        orders = [order for order, day in printed.readings.items() if day.isoformat() == value.value] if printed else []
        if len(orders) == 1 and orders[0]:
            yield orders[0]


def _value(result: Extraction, name: str) -> str | None:
    value = result.fields[name]
    return value.value if value else None
