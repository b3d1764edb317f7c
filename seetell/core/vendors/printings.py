"""The words that an approved value stands for: those that were picked or extracted or, for a typed one, that say it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from seetell.core.result import Value
from seetell.core.schema import SCHEMA
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.vendors.layout import Layout, letters
from seetell.core.vendors.names import spelling

MAX_PIECES, MAX_PRINTINGS = 24, 4
MISREAD_SHARE = 0.3  # of a text's characters; with more wrong, the extracted words were another value


def printings_of(layout: Layout, name: str, value: Value) -> list[list[range]]:
    """Each place that may be the value's, as one run for each printed line. Only a typed value can have several.

    A typed value that is close to the extracted text mends a misreading, and belongs to the extracted words. That
    comes before any search: a total that was misread is often printed again, and rightly read, as the cash tendered.
    """
    if value.regions:
        runs = [run for region in value.regions for run in layout.runs_in(region)]
        return [runs] if runs else []
    original = value.original
    if original and original.regions and _was_misread(name, value, original):
        return printings_of(layout, name, original)
    return [[run] for run in islice(_saying(layout, name, value.value or value.text), MAX_PRINTINGS)]


def _kind(name: str) -> str:
    return SCHEMA[name].kind if name in SCHEMA else "text"


def _was_misread(name: str, value: Value, original: Value) -> bool:
    typed, read = letters(value.value or value.text), letters(original.value or original.text)
    if _kind(name) == "date":  # a near date is usually another field's, so only the day and month may have been swapped
        return _says("date", original.text, value.value or "")
    allowed = 1 if _kind(name) == "amount" else max(1, MISREAD_SHARE * len(typed))
    return Levenshtein.distance(typed, read) <= allowed


def _saying(layout: Layout, name: str, wanted: str) -> Iterator[range]:
    """The shortest run of each line that says the value."""
    kind, key = "date" if name not in SCHEMA and read_date(wanted) else _kind(name), letters(wanted)
    for line, run in layout.lines.items():
        if kind == "date":
            may_hold = read_date(layout.texts(run)[1]) is not None
        else:
            may_hold = fuzz.partial_ratio(key.rstrip("0") if kind == "amount" else key, layout.line_keys[line]) >= 80
        runs = (range(start, start + size) for size in range(1, MAX_PIECES) for start in run[: len(run) - size + 1])
        fitting = (each for each in runs if each.stop <= run.stop and _says(kind, layout.texts(each)[1], wanted))
        if may_hold and (found := next(fitting, None)):
            yield found


def _says(kind: str, text: str, wanted: str) -> bool:
    if kind == "date":
        printed = read_date(text)
        return printed is not None and wanted in {day.isoformat() for day in printed.readings.values()}
    if kind == "amount":
        return any((amount := parse_amount(text, mark)) and abs(amount) == abs(Decimal(wanted)) for mark in ".,")
    return spelling(letters(text)) == spelling(letters(wanted))
