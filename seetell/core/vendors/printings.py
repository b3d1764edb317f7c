"""The words that an approved value stands for: those that were picked or extracted or, for a typed one, that say it."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from seetell.core.result import Value
from seetell.core.schema import SCHEMA
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import read_date
from seetell.core.values.words import letters
from seetell.core.vendors.layout import FormLayout
from seetell.core.vendors.names import spelling

MAX_PIECES, MAX_PRINTINGS = 24, 4
MISREAD_SHARE = 0.3  # of a text's characters; with more wrong, the extracted words were another value


def printings_of(layout: FormLayout, name: str, value: Value) -> list[list[range]]:
    """Each place that may be the value's, as one run for each printed line. Only a typed value can have several.

    A typed value that is close to the extracted text mends a misreading, and belongs to the extracted words. That
    comes before any search: a total that was misread is often printed again, and rightly read, as the cash tendered.
    """
    if value.regions:
        runs = [run for region in value.regions for run in layout.runs_in(region)]
        return [runs] if runs else []
    original = value.original
    if original and original.regions and _was_misread(name, value, original):
        extracted = printings_of(layout, name, original)
        taken = {piece for runs in extracted for run in runs for piece in run}
        # The words may have been read rightly, and only cut short or run on.
        return [[run] for run in _saying(layout, name, value) if taken.intersection(run)][:1] or extracted
    return [[run] for run in islice(_saying(layout, name, value), MAX_PRINTINGS)]


def _kind(name: str, value: Value) -> str:
    """A custom field has no declared kind, so its value's form tells."""
    if name in SCHEMA:
        return SCHEMA[name].kind if value.value else "text"
    text = value.value or value.text
    if re.fullmatch(r"-?\d+[.,]\d\d?", text):
        return "amount"
    return "date" if re.fullmatch(r"\d+([-./])\d+\1\d+", text) and read_date(text) else "text"


def _was_misread(name: str, value: Value, original: Value) -> bool:
    kind, wanted = _kind(name, value), value.value or value.text
    if kind == "date":  # a near date is usually another field's, so only the day and month may have been swapped
        return _says(kind, original.text, wanted)
    typed, read = letters(wanted), letters(original.value or original.text)
    return Levenshtein.distance(typed, read) <= (1 if kind == "amount" else max(1, MISREAD_SHARE * len(typed)))


def _saying(layout: FormLayout, name: str, value: Value) -> Iterator[range]:
    """The shortest run of each line that says the value."""
    kind, wanted = _kind(name, value), value.value or value.text
    key = letters(wanted).rstrip("0") if kind == "amount" else letters(wanted)
    for line, run in layout.lines.items():
        if read_date(layout.texts(run)[1]) if kind == "date" else fuzz.partial_ratio(key, layout.line_keys[line]) >= 80:
            runs = (run[start : start + size] for size in range(1, MAX_PIECES) for start in range(len(run) - size + 1))
            yield from islice((each for each in runs if _says(kind, layout.texts(each)[1], wanted)), 1)


def _says(kind: str, text: str, wanted: str) -> bool:
    if kind == "date":
        printed, given = read_date(text), read_date(wanted)
        return bool(printed and given and set(printed.readings.values()) & set(given.readings.values()))
    if kind == "amount":
        size = abs(Decimal(wanted.replace(",", ".")))
        return any((amount := parse_amount(text, mark)) and abs(amount) == size for mark in ".,")
    return spelling(letters(text)) == spelling(letters(wanted))
