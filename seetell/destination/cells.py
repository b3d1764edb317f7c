"""Tells a cell that a person changed from one that a spreadsheet only wrote another way when it saved an export."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Self

from seetell.core.errors import UsageError
from seetell.core.schema import Kind
from seetell.core.spreadsheet import serial_date
from seetell.core.values.amounts import parse_amount
from seetell.core.values.dates import parse_time, read_date
from seetell.core.values.words import fold

NUMBER_KINDS = ("amount", "quantity", "rate")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d{1,3})?")
GROUPED_NUMBER = re.compile(r"-?\d+(?:[.,'’\s]\d{3})*(?:[.,]\d+)?")
SHORTENED_NUMBER = re.compile(r"-?\d([.,]\d+)?E\+[1-9]\d{1,2}")  # as Excel shows a number too long for its column
ERROR_VALUE = re.compile(r"#[A-Z/0]+[!?]|#N/A|#{3,}")


class Cell(NamedTuple):
    kind: Kind
    text: str
    current: str | None  # the normalised value that the destination has


@dataclass(frozen=True)
class Style:
    """How one table writes its values."""

    is_csv: bool = False  # a workbook's cells have types, and keep their values
    is_export: bool = False
    decimal_mark: str | None = None
    date_order: str | None = None

    @classmethod
    def of(cls, rows: Iterable[list[Cell]], is_csv: bool, is_export: bool) -> Self:
        marks, certain, matching, has_iso_dates = set[str](), set[str](), Counter[str](), False
        for cells in rows:
            orders = set[str]()
            for kind, text, current in cells:
                if kind in NUMBER_KINDS:
                    marks.update(re.findall(r"\d([.,])\d\d?$", text))
                elif kind == "date" and ISO_DATE.match(text):
                    has_iso_dates = True
                elif kind == "date" and len(readings := _readings(text)) == 1:
                    certain.update(readings.keys() - {""})
                elif kind == "date":
                    orders.update(order for order, day in readings.items() if day == current)
            matching.update(orders if len(orders) == 1 else ())
        # Where a spreadsheet has rewritten all dates, most still equal the exported ones when read in its order.
        if not certain and is_csv and is_export and not has_iso_dates:
            certain = {order for order, count in matching.items() if count > max(1, matching.total() / 2)}
        return cls(is_csv, is_export, _only(marks) if is_csv else None, _only(certain))

    def change(self, cell: Cell) -> str | None:
        """The cell's text, normalised as far as the table's style settles it, or None if it is the current value."""
        kind, text, current = cell
        if kind in NUMBER_KINDS:
            return self._changed_number(text, current)
        if kind == "date":
            day = self._date(text) or text
            return None if day == current else day
        if kind == "time" and current and (time := parse_time(text)):
            return None if f"{time}:00"[:8] == f"{current}:00"[:8] else text
        may_be_rewritten = self.is_csv and self.is_export
        if current and (loose(text) == loose(current) or (may_be_rewritten and _was_rewritten(text, current))):
            return None
        if SHORTENED_NUMBER.fullmatch(text) or ERROR_VALUE.fullmatch(text):
            raise UsageError(f'The spreadsheet made "{text}" of a value. Format the cell as text, and type it again.')
        return text

    def _changed_number(self, text: str, current: str | None) -> str | None:
        number = self._number(text)
        if number is None or SHORTENED_NUMBER.fullmatch(text):
            return None if current and _is_same_number(text, current) else text
        old = Decimal(current or 0)
        if current and number == round(old, 6):
            return None
        decimals = len((current or "").partition(".")[2])
        if self.is_csv and not self.decimal_mark and decimals < 3 and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
            raise UsageError(f'"{text}" can mean {text.replace(".", "")} or {text}0. Write one of these.')
        return f"{number + 0 * old:f}"  # the zero gives back the decimals that a spreadsheet drops

    def _number(self, text: str) -> Decimal | None:
        if self.decimal_mark != "," and PLAIN_NUMBER.fullmatch(text):
            return Decimal(text)
        is_settled = self.decimal_mark or re.search(r"[.,]\d\d?$", text)
        return parse_amount(text, self.decimal_mark) if is_settled and GROUPED_NUMBER.fullmatch(text) else None

    def _date(self, text: str) -> str | None:
        if day := serial_date(text):
            return day.isoformat()
        readings = {} if re.match(r"\d{4}\D", text) and not _is_year_first_date(text) else _readings(text)
        return readings.get(self.date_order or "") or _only(set(readings.values()))


def loose(text: str) -> str:
    """Without what saving may alter: spacing, the composition of accents, and the apostrophe before a formula sign."""
    return " ".join(re.sub(r"'(?=[ \"]*[=+\-@＝＋－＠])", "", unicodedata.normalize("NFC", text)).split())


def _only(values: set[str]) -> str | None:
    return next(iter(values)) if len(values) == 1 else None


def _readings(text: str) -> dict[str, str]:
    """The days that a cell can mean, by order. No spreadsheet puts a year of two digits first."""
    printed = read_date(text)
    days = {order: day.isoformat() for order, day in printed.readings.items()} if printed else {}
    days = {order: day for order, day in days.items() if order != "YMD"} or days
    return {"": day} if len(days) > 1 and (day := _only(set(days.values()))) else days


def _is_year_first_date(text: str) -> bool:
    try:
        return bool(date(*map(int, re.findall(r"\d+", text)[:3])))
    except (TypeError, ValueError, OverflowError):
        return False


def _was_rewritten(text: str, current: str) -> bool:
    """Whether a spreadsheet makes this of the current text: a number, a date, or text in a Western code page."""
    return _is_same_number(text, current) or _is_same_as_date(text, current) or _is_same_in_code_page(text, current)


def _is_same_number(text: str, current: str) -> bool:
    """`0012` comes back as `12`, and a long number as `1.23457E+17` or with zeros after its 15th digit."""
    text, current = text.replace(",", "."), current.replace(",", ".")
    if not (PLAIN_NUMBER.fullmatch(text) and PLAIN_NUMBER.fullmatch(current)):
        return False
    shown, exact = Decimal(text), Decimal(current)
    digits = len(shown.as_tuple().digits) if SHORTENED_NUMBER.fullmatch(text) else 15
    was_cut = digits < 15 or len(shown.normalize().as_tuple().digits) <= 15
    return shown == exact or (was_cut and abs(shown - exact) < Decimal(10) ** (exact.adjusted() + 1 - digits))


def _is_same_as_date(text: str, current: str) -> bool:
    """A number such as `2024-03` comes back as `Mar-24`, and `1/2/24` as `01.02.2024`."""
    if not re.fullmatch(r"\d+([-./]\d+){1,2}", current) or not any(map(read_date, (text, f"1 {text}", f"{text} 2000"))):
        return False
    if re.sub(r"\d", "0", text) == re.sub(r"\d", "0", current):  # in the same form, other digits are a person's
        return False
    shown, exact = (Counter(int(number) % 100 for number in re.findall(r"\d+", each)) for each in (text, current))
    has_month_name = any(map(str.isalpha, text))
    return (exact - shown).total() <= has_month_name and (has_month_name or shown.total() == 3)


def _is_same_in_code_page(text: str, current: str) -> bool:
    """Each character that the code page lacks comes back as `?`, or without its accent."""
    text, current = loose(text), loose(current)
    pairs = zip(text, current, strict=False)
    return len(text) == len(current) and all(
        shown == exact or (shown.isascii() and not exact.encode("cp1252", "ignore") and _stands_for(shown, exact))
        for shown, exact in pairs
    )


def _stands_for(shown: str, exact: str) -> bool:
    return shown == "?" or shown.lower() == fold(exact)
