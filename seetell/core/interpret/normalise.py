"""Printed texts become decimals, ISO dates and currency codes, by the document's own conventions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import product

from seetell.core.interpret.identifiers import IDENTIFIERS
from seetell.core.interpret.values import Values, number, plain
from seetell.core.result import Check, Findings, Row, Value
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, SCHEMA, TAX_COLUMNS
from seetell.core.text import PageText
from seetell.core.values.amounts import last_mark, parse_amount, parse_quantity, parse_rate
from seetell.core.values.conventions import Conventions
from seetell.core.values.currencies import find_currency
from seetell.core.values.dates import parse_time, read_date
from seetell.core.values.words import tidy


def normalise(findings: Findings, pages: Sequence[PageText], locale: str | None) -> Values:
    """A value that comes already normalised, as from an e-invoice or a person, is kept as it is."""
    normaliser = Normaliser(findings, pages, locale)
    fields = normaliser.row(findings.fields, FIELDS) | {"currency": normaliser.currency}
    return Values(
        findings,
        fields,
        items=[normaliser.item(item) for item in findings.items],
        taxes=[normaliser.row(tax, TAX_COLUMNS, "tax.") for tax in findings.taxes],
        custom={name: normaliser.custom(value) for name, value in findings.custom.items()},
        text=normaliser.conventions.text,
        doubts=list(normaliser.doubts(fields)),
        home_currency=None if normaliser.currency else normaliser.home_currency,
    )


class Normaliser:
    """Normalises values by one document's conventions, and remembers those that the conventions leave undecided."""

    def __init__(self, findings: Findings, pages: Sequence[PageText], locale: str | None) -> None:
        self.conventions = Conventions(findings, pages, locale)
        self._fields, self._pages = findings.fields, pages
        names = dict.fromkeys(("total", "amount_due", *AMOUNT_FIELDS))
        self._amounts = [findings.fields[name] for name in names if name in findings.fields]
        self._amounts += [row["amount"] for row in (*findings.items, *findings.taxes) if "amount" in row]
        self._unordered: list[str] = []
        self._unmarked: list[str] = []

    @cached_property
    def currency(self) -> Value | None:
        found = self._fields.get("currency")
        if found and found.value:
            return found
        return find_currency(self._amounts[:20], self._pages, self.conventions)

    @cached_property
    def home_currency(self) -> str | None:
        countries, locale = self.conventions.countries, self.conventions.locale
        return countries[0][0]["currency"] if countries else next(iter(locale.currencies), None) if locale else None

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark."""
        return self.conventions.decimal_mark([amount.text for amount in self._amounts], self._code)

    @property
    def _code(self) -> str | None:
        return self.currency.value if self.currency else None

    def row(self, found: Mapping[str, Value], names: Sequence[str], table: str = "") -> Row:
        return {name: self.value(table + name, found[name]) if name in found else None for name in names}

    def item(self, found: Mapping[str, Value]) -> Row:
        """A quantity or a unit price may have three decimals in any currency. The line's amount shows if it does."""
        row = self.row(found, ITEM_COLUMNS, "item.")
        if (discount := row["discount"]) and not discount.value:
            discount.value = plain(parse_rate(discount.text))
        quantity, price, amount = row["quantity"], row["unit_price"], number(row["amount"])
        if quantity and price and amount and not (found["quantity"].value or found["unit_price"].value):
            counts = [number(quantity), *(parse_quantity(quantity.text, mark) for mark in ".,")]
            prices = [number(price), *(parse_amount(price.text, mark) for mark in ".,")]
            for each, count in product(prices, counts):
                if count and each and Decimal("0.5") < abs(count * each / amount) < 2:
                    quantity.value, price.value = plain(count), plain(each)
                    break
        return row

    def value(self, name: str, found: Value) -> Value:
        """`name` is the schema's. The result's `value` is None if the text is ambiguous or not of the field's kind."""
        if found.value is not None:
            return found
        text, factor = tidy(found.text), 1.0
        match SCHEMA[name].kind:
            case "amount":
                value = self._amount(text, is_size=name.endswith("discount"))
            case "date":
                value, factor = self._date(text)
            case "quantity":  # `1.000` of something that is priced in whole thousands is one, not a thousand
                value = plain(parse_quantity(text, self.mark or last_mark(text)[0]))
            case "rate":
                value = plain(parse_rate(text))
            case "time":
                value = parse_time(text)
            case kind if kind in IDENTIFIERS:
                value = IDENTIFIERS[kind](text)
            case _:
                value = text.strip(",;: ")
        return found.model_copy(update={"value": value or None, "confidence": found.confidence * factor})

    def custom(self, found: Value) -> Value:
        """A text of no declared kind is normalised where it is plainly a date or an amount."""
        text = tidy(found.text)
        if len(text.split()) <= 5 and (printed := read_date(text)) and not re.search(r"\d:\d\d", text):
            day, _ = self.conventions.day(printed, self.mark, self._code)
            text = day.isoformat() if day else text
        elif re.fullmatch(r"[-(]?\D{0,4}\d[\d.,' ]*[.,]\d\d[-)]? ?(?:[^\w\s%]|[A-Z]{3})?", text):
            text = plain(parse_amount(text, self.mark)) or text
        return found.model_copy(update={"value": found.value or text})

    def doubts(self, fields: Row) -> Iterator[Check]:
        """A failed check for each reason why a printed value has no `value`."""
        if self._unordered:
            detail = f"Nothing tells the day from the month in {self._unordered[0]}."
            yield Check(name="date_order_known", passed=False, detail=detail)
        if self._unmarked:
            detail = f"Nothing tells whether {self._unmarked[0]} has thousands or decimals."
            yield Check(name="decimal_mark_known", passed=False, detail=detail)
        for name, kind in ("date", "a whole date"), ("total", "an amount"):
            found = fields[name]
            if found and not found.value and tidy(found.text) not in self._unordered + self._unmarked:
                yield Check(name=f"{name}_valid", passed=False, detail=f"{found.text} is not {kind}.")

    def _amount(self, text: str, is_size: bool) -> str | None:
        if self.mark is None and parse_amount(text, ".") != parse_amount(text, ","):
            self._unmarked.append(text)
            return None
        amount = parse_amount(text, self.mark)
        return plain(abs(amount) if amount and is_size else amount)

    def _date(self, text: str) -> tuple[str | None, float]:
        if not (printed := self.conventions.read(text)):
            return None, 1.0
        day, factor = self.conventions.day(printed, self.mark, self._code)
        if not day:
            self._unordered.append(text)
            return None, 1.0
        return day.isoformat(), factor
