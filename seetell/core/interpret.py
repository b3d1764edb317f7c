"""From what a model found to what a user gets: normalised values, checks, and whether a person should look."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import Any

from seetell.core.arithmetic import Item, Sums, Tax
from seetell.core.checks import check_identifiers, check_one_invoice, check_script, check_sums
from seetell.core.result import Check, Findings, Row, Value
from seetell.core.schema import AMOUNT_FIELDS, FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.core.text import PageText
from seetell.core.values.amounts import last_mark, parse_amount, parse_quantity, parse_rate
from seetell.core.values.conventions import Conventions
from seetell.core.values.currencies import find_currency, name_currency
from seetell.core.values.dates import parse_time, read_date
from seetell.core.values.identifiers import parse_iban
from seetell.core.values.locales import check_locale
from seetell.core.values.words import table, tidy

__all__ = ["check_locale", "interpret"]

MONEY = frozenset({*AMOUNT_FIELDS, "amount", "base", "unit_price"})
REFERENCES = ("document_number", "purchase_order", "payment_reference", "code")
MOVES_MONEY = ("total", "date", "currency", "document_number", "iban")


def interpret(
    findings: Findings, pages: Sequence[PageText], locale: str | None, review_threshold: float
) -> dict[str, Any]:
    """An Extraction's `type`, `fields`, `items`, `taxes`, `checks` and `needs_review`."""
    document = _Document(findings, pages, locale)
    fields = document.row(findings.fields, FIELDS)
    fields["currency"] = document.currency
    items = [document.item(item) for item in findings.items]
    taxes = [document.row(tax, TAX_COLUMNS) for tax in findings.taxes]
    if len(taxes) == 1 and not (_number(taxes[0]["rate"]) == 0 and _number(fields["tax"])):
        fields["tax"], taxes[0]["amount"] = fields["tax"] or taxes[0]["amount"], taxes[0]["amount"] or fields["tax"]
        base, tax, total = (_number(value) for value in (taxes[0]["base"], taxes[0]["amount"], fields["total"]))
        if base and tax and base + tax == total:  # the only sum before tax may stand in the tax table
            fields["subtotal"] = fields["subtotal"] or taxes[0]["base"]

    text = document.conventions.text
    sums = _sums(fields, items, taxes)
    if _rounds_the_payment(findings, sums):
        sums = replace(sums, rounding=None)
    checks = [*document.doubts(fields), *check_sums(sums), *check_identifiers(fields, text)]
    if len(pages) > 1:
        checks.append(check_one_invoice(findings))
    if text:
        checks.append(check_script(text, [fields, *items, *taxes]))
    if len(taxes) == 1 and (base := _number(taxes[0]["base"])) and (tax := _number(taxes[0]["amount"])):
        includes_tax = base + tax == _number(fields["subtotal"])  # a till may call its sum with tax a subtotal
        fields["subtotal"] = taxes[0]["base"] if includes_tax else fields["subtotal"]
    needs_review = (
        findings.type == "other"
        or not all(check.passed for check in checks)
        or not all((value := fields[name]) and value.value for name in ("total", "date"))
        or any((value := fields[name]) and value.confidence < review_threshold for name in MOVES_MONEY)
    )
    return {
        "type": findings.type,
        "fields": fields,
        "items": items,
        "taxes": taxes,
        "checks": checks,
        "needs_review": needs_review,
    }


class _Document:
    """Normalises values by one document's conventions, and remembers those that they leave undecided."""

    def __init__(self, findings: Findings, pages: Sequence[PageText], locale: str | None) -> None:
        self.conventions = Conventions(findings, pages, locale)
        fields = findings.fields
        names = dict.fromkeys(("total", "amount_due", *AMOUNT_FIELDS))
        amounts = [fields[name] for name in names if name in fields]
        amounts += [row["amount"] for row in (*findings.items, *findings.taxes) if "amount" in row]
        self.currency = name_currency(fields["currency"], self.conventions) if "currency" in fields else None
        if amounts and not self.currency:
            self.currency = find_currency(amounts[:20], pages, self.conventions)
        self.code = self.currency.value if self.currency else None
        self.mark = self.conventions.decimal_mark([amount.text for amount in amounts], self.code)
        self.unordered: list[str] = []
        self.unmarked: list[str] = []

    def row(self, found: dict[str, Value], names: Sequence[str]) -> Row:
        return {name: self.value(name, found[name]) if name in found else None for name in names}

    def item(self, found: dict[str, Value]) -> Row:
        """A quantity or a unit price may have three decimals in any currency. The line's amount shows if it does."""
        row = self.row(found, ITEM_COLUMNS)
        if (discount := row["discount"]) and not discount.value:
            discount.value = _text(parse_rate(discount.text))
        quantity, price, amount = row["quantity"], row["unit_price"], _number(row["amount"])
        if quantity and price and amount:
            counts = [_number(quantity), *(parse_quantity(quantity.text, mark) for mark in ".,")]
            prices = [_number(price), *(parse_amount(price.text, mark) for mark in ".,")]
            for each, count in product(prices, counts):
                if count and each and Decimal("0.5") < abs(count * each / amount) < 2:
                    quantity.value, price.value = _text(count), _text(each)
                    break
        return row

    def value(self, name: str, found: Value) -> Value:
        text, factor = tidy(found.text), 1.0
        if name in MONEY:
            value = self._amount(text, is_size=name == "discount")
        elif name in ("date", "due_date"):
            value, factor = self._date(text)
        elif name == "quantity":  # `1.000` of something priced in whole thousands is one, not a thousand
            value = _text(parse_quantity(text, self.mark or last_mark(text)[0]))
        elif name in ("rate", "tax_rate"):
            value = _text(parse_rate(text))
        elif name == "time":
            value = parse_time(text)
        elif name == "iban":
            value = parse_iban(text)
        elif name.endswith("tax_id"):
            value = text.replace(" ", "").strip(":,;").upper()
        else:
            value = text.lstrip("#: ") if name in REFERENCES else text.strip(",;: ")
        return Value(text=found.text, value=value or None, confidence=found.confidence * factor, regions=found.regions)

    def doubts(self, fields: Row) -> Iterator[Check]:
        """A failed check for each reason why a printed value has no `value`."""
        if self.unordered:
            detail = f"Nothing tells the day from the month in {self.unordered[0]}. Set --locale."
            yield Check(name="date_order_known", passed=False, detail=detail)
        if self.unmarked:
            detail = f"Nothing tells whether {self.unmarked[0]} has thousands or decimals. Set --locale."
            yield Check(name="decimal_mark_known", passed=False, detail=detail)
        for name, kind in ("date", "a whole date"), ("total", "an amount"):
            if (found := fields[name]) and not found.value and tidy(found.text) not in self.unordered + self.unmarked:
                yield Check(name=f"{name}_valid", passed=False, detail=f"{found.text} is not {kind}.")

    def _amount(self, text: str, is_size: bool) -> str | None:
        if self.mark is None and parse_amount(text, ".") != parse_amount(text, ","):
            self.unmarked.append(text)
            return None
        amount = parse_amount(text, self.mark)
        return _text(abs(amount) if amount and is_size else amount)

    def _date(self, text: str) -> tuple[str | None, float]:
        if not (printed := read_date(text)):
            return None, 1.0
        day, factor = self.conventions.day(printed, self.mark, self.code)
        if not day:
            self.unordered.append(text)
            return None, 1.0
        return day.isoformat(), factor


def _text(number: Decimal | None) -> str | None:
    return None if number is None else f"{number:f}"


def _number(value: Value | None) -> Decimal | None:
    return Decimal(value.value) if value and value.value else None


def _item(row: Row) -> Item:
    item = Item(*(_number(row[name]) for name in Item._fields))
    if item.amount and item.discount and (discount := row["discount"]) and parse_amount(discount.text) is None:
        return item._replace(discount=item.amount * item.discount / 100)  # it is printed as a percentage
    return item


def _rounds_the_payment(findings: Findings, sums: Sums) -> bool:
    """Whether the rounding stands under a total that is left as it was: no rounded one is printed."""
    total, rounding = findings.fields.get("total"), findings.fields.get("rounding")
    if not (total and total.regions and rounding and rounding.regions and sums.total) or sums.is_round(sums.total):
        return False
    a, _, _, d = (complex(*corner) for corner in total.regions[0].polygon)
    is_under = ((complex(*rounding.regions[0].polygon[0]) - a) * (d - a).conjugate()).real > 0
    others = {parse_amount(other.text) for other in findings.repeats.get("total", []) if other.confidence > 0.1}
    return is_under and not any(o and o != sums.total and sums.rounds_to(sums.total, o) for o in others)


def _sums(fields: Row, items: Sequence[Row], taxes: Sequence[Row]) -> Sums:
    currency = fields["currency"]
    step = table("currencies")["cash_step"].get(currency.value) if currency else None
    return Sums(
        **{name: _number(fields[name]) for name in AMOUNT_FIELDS},
        items=list(map(_item, items)),
        taxes=[Tax(*(_number(tax[name]) for name in Tax._fields)) for tax in taxes],
        cash_step=Decimal(step) if step else None,
    )
