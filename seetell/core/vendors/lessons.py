"""What one approved document teaches about its vendor."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

import numpy as np
from pydantic import BaseModel

from seetell.core.result import Extraction, Value
from seetell.core.schema import SCHEMA, DocumentType, Subtype, of_kind
from seetell.core.text import PageText
from seetell.core.values.dates import read_date
from seetell.core.vendors.layout import FormLayout
from seetell.core.vendors.names import parse_name
from seetell.core.vendors.printings import printings_of
from seetell.core.vendors.spots import Spot, spot_of

MAX_WORDS = 300
MAX_LINES = 6  # of one value


class Place(BaseModel):
    """Where a field stood or, if it was `struck_out`, where words stood that were wrongly taken for it."""

    printings: list[list[Spot]]  # several where a typed value was printed more than once
    corrected: bool = False
    struck_out: bool = False


class Lesson(BaseModel):
    format: Literal[1] = 1
    at: str  # when it was approved
    name: str
    name_as_extracted: str | None = None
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
    layout, approved = FormLayout(pages), _named_values(result)
    struck_out = {field: value for field, value in _named_values(extracted).items() if field not in approved}
    found = {field: printings_of(layout, field, value) for field, value in (approved | struck_out).items()}
    cells = [
        each
        for row in result.items
        for cell in row.values()
        if cell and cell.regions
        for each in printings_of(layout, "", cell)
    ]

    is_stable, is_form = layout.is_word.copy(), layout.is_word.copy()
    for field, printings in [*found.items(), ("item", cells)]:
        for run in () if is_constant(field) or field in struck_out else chain(*printings):
            is_form[run.start : run.stop] = False
            is_stable[run.start : run.stop] &= field.startswith("customer_")  # it is the same customer next time

    places = {
        field: Place(
            printings=[_spots(layout, runs, is_stable, field, approved.get(field)) for runs in printings],
            corrected=field in struck_out or approved[field].corrected,
            struck_out=field in struck_out,
        )
        for field, printings in found.items()
        # A currency's sign stands wherever an amount does, and a reminder's figures stand elsewhere than an invoice's.
        if printings and field != "currency" and (result.type != "other" or is_constant(field))
    }
    dates = [(layout.texts(runs[0])[1], value) for field, value in approved.items() for runs in found[field]]
    dates += [((value.original or value).text, value) for value in approved.values()]
    words = dict.fromkeys(piece.key for piece, keep in zip(layout.pieces, is_form, strict=True) if keep)
    return Lesson(
        at=result.review.at,
        name=name,
        name_as_extracted=_value(extracted, "vendor_name"),
        iban=_value(result, "iban"),
        date_order=next(_orders(dates), None),
        posted_currency=result.posting.currency if result.posting else None,
        currencies=(_value(extracted, "currency"), _value(result, "currency")),
        types=((extracted.type, extracted.subtype), (result.type, result.subtype)),
        words=list(words)[:MAX_WORDS],
        places=places,
    )


def _spots(layout: FormLayout, runs: list[range], is_stable: np.ndarray, name: str, value: Value | None) -> list[Spot]:
    """A number whose misreading was mended looks like the typed one next time, and not like the misreading."""
    spots = [spot_of(layout, run, is_stable) for run in runs[:MAX_LINES]]
    if value and value.corrected and len(spots) == 1 and name in of_kind("reference"):
        return [spots[0].model_copy(update={"text": value.text})]
    return spots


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
