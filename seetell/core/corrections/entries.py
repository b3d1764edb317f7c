"""A person's entries become values by the code that normalises extracted ones.

That code forgives a reader's slips, and takes `28.7o` for 28.70. A person's slip is refused instead.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from seetell.core.corrections.correction import Entry, Problem
from seetell.core.interpret import Normaliser
from seetell.core.interpret.values import plain
from seetell.core.result import Extraction, Findings, Row, Value
from seetell.core.schema import SCHEMA, Kind
from seetell.core.text import PageText
from seetell.core.values.amounts import parse_amount
from seetell.core.values.currencies import name_currency
from seetell.core.values.dates import read_date
from seetell.core.values.identifiers import iban_holds
from seetell.core.values.words import tidy

MAX_LENGTH = 2000  # characters
NUMBER_KINDS = ("amount", "quantity", "rate")
NORMAL_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,10})?")
ONE_NUMBER = re.compile(r"(\D*?)[.,]?\d+(?:[.,]\d+|['’ ]\d{3})*(\D*)")
YEAR_FIRST = re.compile(r"(\d{4})[-./](\d+)[-./](\d+)")
EXPECTED: dict[Kind, str] = {
    "amount": "an amount, such as 1217.80",
    "quantity": "a number",
    "rate": "a percentage, such as 19",
    "date": "a date, such as 2024-03-14",
    "time": "a time, such as 14:30",
    "currency": "a currency, such as EUR",
    "iban": "a valid IBAN; a character may be wrong or missing",
    "card_digits": "the last four digits of a card",
}


class EntryReader:
    """Reads entries by one document's conventions, and collects the problems of those that it refuses."""

    def __init__(self, extracted: Extraction, pages: Sequence[PageText], locale: str | None) -> None:
        findings = Findings(
            type=extracted.type or "other",
            fields=_printed(extracted.fields),
            items=list(map(_printed, extracted.items)),
            taxes=list(map(_printed, extracted.taxes)),
        )
        self._normaliser = Normaliser(findings, pages, locale)
        self.problems: list[Problem] = []

    def read(self, key: str, name: str | None, entry: Entry | None, extracted: Value | None) -> Value | None:
        """`key` names the place in the result, and `name` the schema's field, or None for a custom one."""
        if entry is None or not (stated := tidy(entry.value or entry.text)):
            return None
        if max(len(entry.text), len(stated)) > MAX_LENGTH:
            self.refuse(key, name, f"it is longer than {MAX_LENGTH} characters")
            return extracted
        entered = Value(text=tidy(entry.text) or stated, confidence=1.0, regions=entry.regions)
        if extracted and stated == extracted.value and entry.value:
            meanings = [stated]
        elif name:
            meanings = self._meanings(name, stated, is_normalised=bool(entry.value))
        else:
            meanings = [stated if entry.value else self._normaliser.custom(entered).value or stated]
        if len(meanings) != 1:
            self.refuse_text(key, name, stated, meanings)
            return extracted
        if extracted and _same(name, meanings[0], extracted.value):
            place = {"text": entered.text, "regions": entry.regions} if entry.regions else {}
            return extracted.model_copy(update={"confidence": 1.0} | place)
        original = extracted.original if extracted and extracted.corrected else extracted
        return entered.model_copy(update={"value": meanings[0], "corrected": True, "original": original})

    def require_value(self, key: str, name: str, found: Value) -> None:
        """Refuse an extracted text that has no normalised value."""
        self.refuse_text(key, name, found.text, _readings(SCHEMA[name].kind, found.text))

    def refuse_text(self, key: str, name: str | None, text: str, meanings: list[str]) -> None:
        if len(meanings) > 1:
            self.refuse(key, name, f'"{text}" can mean {" or ".join(meanings)}. Say which', meanings)
        else:
            self.refuse(key, name, f'"{text}" is not {EXPECTED.get(SCHEMA[name].kind, "valid") if name else "valid"}')

    def refuse(self, key: str, name: str | None, reason: str, choices: Sequence[str] = ()) -> None:
        caption = SCHEMA[name].caption if name else key.removeprefix("custom.")
        if row := re.match(r"(items|taxes)\.(\d+)\.", key):
            caption += f" of {'item' if row[1] == 'items' else 'tax line'} {int(row[2]) + 1}"
        if all(problem.field != key for problem in self.problems):
            self.problems.append(Problem(field=key, message=f"{caption}: {reason}.", choices=list(choices)))

    def _meanings(self, name: str, text: str, is_normalised: bool) -> list[str]:
        """None for an invalid text, and several for an ambiguous one."""
        kind, entered = SCHEMA[name].kind, Value(text=text, confidence=1.0, regions=[])
        if kind == "currency":
            return [code] if (code := self._currency(text)) else []
        if kind in NUMBER_KINDS and is_normalised and NORMAL_NUMBER.fullmatch(text):
            entered.value = plain(abs(Decimal(text)) if name.endswith("discount") else Decimal(text))
            return [entered.value or text]
        if not self._is_well_formed(name, text):
            return []
        found = self._normaliser.value(name, entered)
        if name == "item.discount" and not found.value:  # it may be a percentage
            found = self._normaliser.value("item.tax_rate", entered)
        # The document's conventions do not apply to a spreadsheet's cell, and a guess is not good enough to approve.
        has_three_decimals = kind == "amount" and re.search(r"\.\d{3}$", found.value or "")
        is_settled = found.value and found.confidence == 1 and not is_normalised and not has_three_decimals
        if not is_settled and len(readings := _readings(kind, text)) > 1:
            return readings
        return [found.value] if found.value and (kind != "iban" or iban_holds(found.value) is not False) else []

    def _is_well_formed(self, name: str, text: str) -> bool:
        kind = SCHEMA[name].kind
        if kind == "amount" or kind == "rate":
            number = ONE_NUMBER.fullmatch(text)
            words = re.findall(r"[^\W\d]+\$?", f"{number[1]} {number[2]}") if number else []
            return bool(number) and all(word.upper() == "CR" or self._currency(word) for word in words)
        if kind == "quantity":
            return not re.search(r"\d[oO]\b|\d[.,]?[^\W\d][.,]?\d", text)
        if kind == "date" and (parts := YEAR_FIRST.match(text)):
            with suppress(ValueError, OverflowError):
                return bool(date(*map(int, parts.groups())))
            return False
        return kind != "date" or not re.search(r"\d[oOIl](?![^\W\d])|(?<![^\W\d])[oOIl]\d", text)

    def _currency(self, text: str) -> str | None:
        found = name_currency(Value(text=text, confidence=1.0, regions=[]), self._normaliser.conventions)
        return found.value if found else None


def _readings(kind: Kind, text: str) -> list[str]:
    """All that a date or an amount can mean, whatever the document's conventions."""
    if kind == "date" and (printed := read_date(text)):
        days = {printed.certain} if printed.certain else set(printed.readings.values())
        return sorted(day.isoformat() for day in days)
    if kind == "amount":
        return sorted({amount for mark in ".," if (amount := plain(parse_amount(text, mark)))})
    return []


def _same(name: str | None, first: str, second: str | None) -> bool:
    """A spreadsheet drops the zeros that end a number."""
    if name and second and SCHEMA[name].kind in NUMBER_KINDS:
        return Decimal(first) == Decimal(second)
    return first == second


def _printed(row: Row) -> dict[str, Value]:
    return {name: value for name, value in row.items() if value}
