"""The identities that a document's amounts obey. Each holds (True), fails (False) or does not apply (None).

Documents differ in what a sum includes: tax may be inside the prices, and a discount or a shipping charge may come
before the subtotal. An identity holds if any such practice explains the printed figures.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

ZERO = Decimal(0)
LARGE = 50_000  # forints and the like are rounded to whole units, even where they are printed with `.00`
MAX_SUBSET = 10  # items: with more, some of them add up to any taxable amount


class Item(NamedTuple):
    amount: Decimal | None = None
    quantity: Decimal | None = None
    unit_price: Decimal | None = None
    discount: Decimal | None = None


class Tax(NamedTuple):
    rate: Decimal | None = None  # percent
    base: Decimal | None = None
    amount: Decimal | None = None


@dataclass(frozen=True)
class Sums:
    """A document's amounts as printed; None where one is not."""

    subtotal: Decimal | None = None
    discount: Decimal | None = None
    shipping: Decimal | None = None
    service_charge: Decimal | None = None
    tax: Decimal | None = None
    tip: Decimal | None = None
    rounding: Decimal | None = None
    total: Decimal | None = None
    amount_paid: Decimal | None = None
    change: Decimal | None = None
    amount_due: Decimal | None = None
    previous_balance: Decimal | None = None
    items: Sequence[Item] = ()
    taxes: Sequence[Tax] = ()
    cash_step: Decimal | None = None  # what cash is rounded to; by default 0.05, or 100 for whole thousands

    @cached_property
    def unit(self) -> Decimal:
        """The last digit that counts: a cent, or 1 in a document with no decimals or only large, whole amounts."""
        printed = [getattr(self, name) for name in SUMMED] + self.item_amounts + [tax.amount for tax in self.taxes]
        amounts = [amount for amount in printed if amount is not None]
        is_whole = all(each.as_tuple().exponent == 0 for each in amounts) or (
            all(each % 1 == 0 for each in amounts) and _size(self.total) >= LARGE
        )
        return Decimal(1 if is_whole else "0.01")

    @cached_property
    def item_amounts(self) -> list[Decimal]:
        return [item.amount for item in self.items if item.amount is not None]

    def is_round(self, amount: Decimal) -> bool:
        return amount % self._step(amount) == 0

    def rounds_to(self, exact: Decimal, printed: Decimal, units: int = 1) -> bool:
        """Equal but for rounding: of the last digit, or to the smallest coin."""
        miss = abs(abs(exact) - abs(printed))
        return miss <= units * self.unit or (miss < self._step(printed) and self.is_round(printed))

    def _step(self, amount: Decimal) -> Decimal:
        return self.cash_step or Decimal(100 if self.unit == 1 and abs(amount) >= 1000 else "0.05")


SUMMED = tuple(name for name in Sums.__annotations__ if name not in ("items", "taxes", "cash_step"))


def items_add_up(sums: Sums) -> bool | None:
    """The items make the subtotal or, with the charges, the total."""
    if not sums.item_amounts or (sums.subtotal is None and sums.total is None):
        return None
    unpriced = sum(i.unit_price * (i.quantity or 1) for i in sums.items if i.amount is None and i.unit_price)
    discounts = sum(abs(item.discount) for item in sums.items if item.discount)
    starts = _with({abs(sum(sums.item_amounts, ZERO))}, [Decimal(unpriced)], [Decimal(-discounts)])
    units = min(5, 1 + len(sums.items) // 4)  # each line is rounded by itself
    if sums.subtotal is not None:
        inside = [[-_size(sums.discount)], [_size(sums.shipping)], [_size(sums.service_charge)]]
        ends = _with(starts, *inside, [-tax for tax in _taxes(sums, None)])
        if any(abs(end - abs(sums.subtotal)) <= units * sums.unit for end in ends):
            return True
    return _reaches_total(sums, starts, units)


def totals_add_up(sums: Sums) -> bool | None:
    """The subtotal, less the discount and with the tax, charges, tip and rounding, makes the total."""
    if sums.subtotal is None or sums.total is None:
        return None
    subtotal = abs(sums.subtotal)
    # Tax may be inside the subtotal, unless its rate shows that it was reckoned on top.
    if len(sums.taxes) == 1 and (rate := sums.taxes[0].rate) and (tax := _size(sums.taxes[0].amount)):
        is_on_top = abs(subtotal * rate / 100 - tax) <= sums.unit
        if is_on_top and abs(subtotal * rate / (100 + rate) - tax) > 3 * sums.unit:
            return _reaches_total(sums, {subtotal + tax}, 1, taxed=True)
    return _reaches_total(sums, {subtotal}, max(1, len(sums.taxes)))


def tax_matches_rate(sums: Sums) -> bool | None:
    """Each tax line is its rate of its base, net or gross."""
    verdicts = {_tax_matches(sums, tax.rate, tax.base, tax.amount) for tax in sums.taxes}
    return False if False in verdicts else True if True in verdicts else None


def change_matches(sums: Sums) -> bool | None:
    """What was paid, less the change, is the total."""
    if sums.amount_paid is None or sums.change is None or sums.total is None:
        return None
    kept = abs(sums.amount_paid) - abs(sums.change)
    owed = _with({abs(sums.total)}, [_size(sums.tip)], [_size(sums.rounding), -_size(sums.rounding)])
    if any(sums.rounds_to(amount, kept) for amount in (owed | {sums.amount_due} if sums.amount_due else owed)):
        return True
    return None if abs(sums.amount_paid) < abs(sums.total) else False  # it is one of several payments


IDENTITIES: dict[str, Callable[[Sums], bool | None]] = {
    identity.__name__: identity for identity in (items_add_up, totals_add_up, tax_matches_rate, change_matches)
}


def verdicts(sums: Sums) -> dict[str, bool | None]:
    return {name: identity(sums) for name, identity in IDENTITIES.items()}


def total_tax(sums: Sums) -> Decimal:
    """The size of all the tax, but for what is withheld. A sum and its parts, or a line printed twice, count once."""
    is_credit = all(tax.amount <= 0 for tax in sums.taxes if tax.amount) and (sums.total or 0) < 0
    lines = [tax for tax in sums.taxes if tax.amount and (is_credit or tax.amount > 0)]
    sizes = [_size(tax.amount) for tax in lines]
    every, distinct = sum(sizes, ZERO), sum((size for _, size in {(t.rate, _size(t.amount)) for t in lines}), ZERO)
    options = [every, distinct, sum(set(sizes), ZERO)]
    if len(sizes) > 2 and 2 * max(sizes) == every:  # one line is the sum of the others
        options.insert(0, max(sizes))
    if sums.tax is not None:
        is_one_line = len(set(sizes)) > 1 and abs(sums.tax) in sizes and abs(sums.tax) != options[0]
        options.insert(1 if is_one_line or (sizes and not sums.tax) else 0, abs(sums.tax))
    bases = sum((_size(base) for base in {tax.base for tax in sums.taxes}), ZERO)
    nets = {_size(sums.subtotal), bases, abs(sum(sums.item_amounts, ZERO))} - {ZERO}
    units = max(1, len(lines))
    proved = (tax for tax in options if tax and _reaches_total(sums, {net + tax for net in nets}, units, taxed=True))
    # A line that is its rate of the whole total leaves no room for another.
    gross = _size(sums.total)
    on_all = (size for size, (rate, _, _) in zip(sizes, lines, strict=True) if rate and size > 10 * sums.unit
              and abs(gross * abs(rate) / (100 + abs(rate)) - size) <= sums.unit)  # fmt: skip
    return next(proved, None) or next(on_all, options[0])


def _size(amount: Decimal | None) -> Decimal:
    """Credit notes and discounts are printed with a sign or without, so the identities go by size."""
    return abs(amount or ZERO)


def _with(starts: set[Decimal], *steps: Iterable[Decimal]) -> set[Decimal]:
    """Every sum of a start and of one term, or none, from each step."""
    for terms in steps:
        starts = starts | {start + term for term in terms if term for start in starts}
    return starts


def _taxes(sums: Sums, net: Decimal | None) -> set[Decimal]:
    """What the tax may come to: its printed sum, its lines with withheld ones taken off, or a bare rate's share."""
    lines = [tax.amount for tax in sums.taxes if tax.amount]
    options = {_size(sums.tax), abs(sum(lines, ZERO)), abs(sum(set(lines), ZERO))}
    if min(lines, default=0) < 0 < _size(sums.total) == sums.total:
        options |= {sum(lines, ZERO), _size(sums.tax) + sum(line for line in lines if line < 0)}
    if not lines and sums.tax is None:
        options.add(sum((_size(tax.base or net) * tax.rate / 100 for tax in sums.taxes if tax.rate), ZERO))
    return options


def _reaches_total(sums: Sums, starts: set[Decimal], units: int, taxed: bool = False) -> bool:
    if sums.total is None:
        return False
    charges = [[_size(amount)] for amount in (sums.shipping, sums.service_charge, sums.tip)]
    ends = _with(starts, [-_size(sums.discount)], *charges, () if taxed else _taxes(sums, min(starts)))
    if rounding := _size(sums.rounding):
        if any(abs(abs(end - abs(sums.total)) - rounding) <= units * sums.unit for end in ends) and (
            sums.is_round(sums.total) or abs(sums.total) not in ends
        ):
            return True
        if not sums.is_round(sums.total):  # it is the sum before rounding
            return False
    return any(sums.rounds_to(end, sums.total, units) for end in ends)


def _tax_matches(sums: Sums, rate: Decimal | None, base: Decimal | None, amount: Decimal | None) -> bool | None:
    if rate is None or amount is None:
        return None
    rate, amount = abs(rate), abs(amount)
    # Tax may be rounded on each item, and a rate such as 8.875% may be printed as 8.88%.
    slack = sums.unit * (1 + Decimal(max(len(sums.items), 2)) / 2)
    vague = ZERO if rate == int(rate) else Decimal("0.00005")

    def is_tax_on(bases: Iterable[Decimal]) -> bool:
        shares = rate / 100, rate / (100 + rate)
        return any(abs(base * share - amount) <= slack + base * vague for base in bases for share in shares)

    if base is not None:
        return is_tax_on([abs(base)])
    wholes = {_size(sums.subtotal), _size(sums.total), abs(sum(sums.item_amounts, ZERO))} - {ZERO}
    if not wholes:
        return None
    extras = [[-_size(sums.discount)], [_size(sums.shipping)], [_size(sums.service_charge)], [-_size(sums.tip)]]
    bases = _with(wholes, *extras)
    if is_tax_on(bases):
        return True
    if amount > max(bases) * rate / 100 + slack:
        return False
    # Less tax than that is ordinary where some items are exempt or have another rate.
    is_itemised = 0 < len(sums.item_amounts) <= MAX_SUBSET and sum(sums.item_amounts) in (sums.subtotal, sums.total)
    if not is_itemised or sums.discount or sums.service_charge or len(sums.taxes) > 1:
        return None
    parts = _with({ZERO}, *([item] for item in sums.item_amounts), [_size(sums.shipping)])
    return None if is_tax_on(map(abs, parts)) else False
