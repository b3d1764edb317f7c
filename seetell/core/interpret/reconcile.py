"""Settles which printed amounts are the tax and the subtotal, and builds the sums that all checks go by."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from seetell.core.interpret.arithmetic import SUMMED, Item, Sums, Tax
from seetell.core.interpret.values import Values, number
from seetell.core.result import Row
from seetell.core.values.amounts import parse_amount
from seetell.core.values.words import table


def reconcile(values: Values) -> Values:
    """No amount is altered. One that is printed once may come to stand in two places."""
    fields, taxes = values.fields, values.taxes
    if len(taxes) == 1:
        fields, taxes = _with_only_tax_line(fields, taxes[0])
    sums = _sums(fields, values.items, taxes)
    if _rounds_the_payment(values, sums):
        sums = replace(sums, rounding=None)
    return replace(values, fields=fields, taxes=taxes, sums=sums)


def _with_only_tax_line(fields: Row, line: Row) -> tuple[Row, list[Row]]:
    """The only tax line is the document's tax. Its base is the subtotal, unless a sum without tax is printed too."""
    if number(line["rate"]) == 0 and number(fields["tax"]):
        return fields, [line]
    fields, line = fields | {"tax": fields["tax"] or line["amount"]}, line | {"amount": line["amount"] or fields["tax"]}
    base, tax = number(line["base"]), number(line["amount"])
    # A till may call its sum with tax a subtotal.
    if base and tax and base + tax == number(fields["subtotal"] or fields["total"]):
        fields["subtotal"] = line["base"]
    return fields, [line]


def _sums(fields: Row, items: Sequence[Row], taxes: Sequence[Row]) -> Sums:
    currency = fields["currency"]
    step = table("currencies")["cash_step"].get(currency.value) if currency else None
    return Sums(
        **{name: number(fields[name]) for name in SUMMED},
        items=list(map(_item, items)),
        taxes=[Tax(*(number(tax[name]) for name in Tax._fields)) for tax in taxes],
        cash_step=Decimal(step) if step else None,
    )


def _item(row: Row) -> Item:
    item = Item(*(number(row[name]) for name in Item._fields))
    if item.amount and item.discount and (discount := row["discount"]) and parse_amount(discount.text) is None:
        return item._replace(discount=item.amount * item.discount / 100)  # it is printed as a percentage
    return item


def _rounds_the_payment(values: Values, sums: Sums) -> bool:
    """Whether the rounding stands under a total that is left as it was: no rounded one is printed."""
    total, rounding = values.fields["total"], values.fields["rounding"]
    if not (total and total.regions and rounding and rounding.regions and sums.total) or sums.is_round(sums.total):
        return False
    a, _, _, d = (complex(*corner) for corner in total.regions[0].polygon)
    is_under = ((complex(*rounding.regions[0].polygon[0]) - a) * (d - a).conjugate()).real > 0
    others = {parse_amount(other.text) for other in values.findings.repeats.get("total", []) if other.confidence > 0.1}
    return is_under and not any(o and o != sums.total and sums.rounds_to(sums.total, o) for o in others)
