"""A sale whose sums are exact."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_HALF_UP, Decimal

from seetell.datasets.generators.commerce.goods import TRADES, describe, goods_text
from seetell.datasets.generators.commerce.markets import Market
from seetell.datasets.generators.commerce.patterns import expand

ZERO, ONE, CENT = Decimal(0), Decimal(1), Decimal("0.01")
CODES = ["[############]", "[%############]", "[%#####]", "[%###]", "[%######]", "[??-####]", "[???###]", "[%##]",
         "00[##########]", "[?####-##]", "[%##.###.##]", "[%########]", "[^^^^^^^]"]  # fmt: skip


@dataclass(frozen=True)
class Item:
    description: str
    quantity: Decimal
    unit_price: Decimal
    gross: Decimal  # quantity times unit price
    tax_rate: Decimal
    code: str
    unit: str
    measured: bool = False  # sold by weight or volume
    discount: Decimal = ZERO
    discount_rate: Decimal | None = None  # per cent, where the discount is a share

    @property
    def amount(self) -> Decimal:
        return self.gross - self.discount


@dataclass(frozen=True)
class TaxLine:
    rate: Decimal
    base: Decimal  # without the tax
    amount: Decimal


@dataclass(frozen=True)
class Sale:
    """total = items_total - discount + shipping + service_charge + tax (unless included) + tip + rounding"""

    items: list[Item]
    tax_included: bool
    items_total: Decimal  # after the items' own discounts
    discount: Decimal
    discount_rate: Decimal | None
    shipping: Decimal
    service_charge: Decimal
    service_rate: Decimal
    taxes: list[TaxLine]
    tax: Decimal
    tip: Decimal
    rounding: Decimal
    total: Decimal
    paid: Decimal
    change: Decimal

    @property
    def net(self) -> Decimal:
        """All that is charged, without tax, tip and rounding."""
        return self.total - self.rounding - self.tip - self.tax

    def negated(self) -> "Sale":
        """The refund of this sale. Unit prices stay positive."""
        items = [replace(i, quantity=-i.quantity, gross=-i.gross, discount=-i.discount) for i in self.items]
        taxes = [TaxLine(line.rate, -line.base, -line.amount) for line in self.taxes]
        return Sale(
            items, self.tax_included, -self.items_total, -self.discount, self.discount_rate, -self.shipping,
            -self.service_charge, self.service_rate, taxes, -self.tax, -self.tip, -self.rounding, -self.total,
            -self.total, ZERO,
        )  # fmt: skip


def round_to(value: Decimal, step: Decimal, mode: str = ROUND_HALF_UP) -> Decimal:
    return (value / step).quantize(ONE, mode) * step


def money(market: Market, value: Decimal) -> Decimal:
    """Rounded to the market's smallest unit of account."""
    return value.quantize(CENT if market.decimals else ONE, ROUND_HALF_UP)


def make_price(rng: random.Random, market: Market, dollars: float, ending: str = "any") -> Decimal:
    """About that much in the market's money. `ending` is "any", "nines" or "round"."""
    value = Decimal(f"{dollars:.3f}") * market.scale
    if not market.decimals:
        step = Decimal(rng.choice([500, 1000, 1000] if ending != "any" else [1, 100, 100, 500]))
        step = step if market.scale > 1000 else max(ONE, step / 100)
    elif ending == "any":
        step = CENT
    else:
        step = Decimal(rng.choice(["0.1", "0.5", "1"] if value < 15 else ["1", "1", "0.5"] if value < 150 else ["5"]))
    price = max(step, round_to(value, step))
    if ending == "nines" and market.decimals:
        price -= rng.choice([CENT, CENT, CENT, 5 * CENT]) if market.scale < 2 or step < 1 else 10 * CENT
    return money(market, price)


def make_items(
    rng: random.Random, market: Market, trade: str, count: int, rates: Sequence[Decimal] | None = None,
    discounts: float = 0.0, terse: bool = False,
) -> list[Item]:  # fmt: skip
    """Items of one of `TRADES`. `discounts` is the share with a discount, and `rates` default to the market's."""
    wares, median, spread, several = TRADES[trade]
    if rates is None:
        mixed = market.country not in ("US", "CA", "ID") and rng.random() < 0.35
        usual = rng.random() < 0.8 and market.country != "US"
        rates = (
            market.tax_rates[: rng.randint(2, 3)] if mixed else [rng.choice(market.tax_rates[: 1 if usual else None])]
        )
    ending, code, items = rng.choice(["any", "nines", "nines", "round", "round"]), rng.choice(CODES), []
    for _ in range(count):
        price = make_price(
            rng, market, median * rng.lognormvariate(0, spread), ending if rng.random() < 0.85 else "any"
        )
        quantity, unit, name = ONE, goods_text(rng, market, "<time_unit>" if trade == "services" else "<unit>"), wares
        measured = trade == "fuel" or (trade == "grocery" and rng.random() < 0.12)
        if trade == "fuel":
            quantity = Decimal(rng.randint(3000, 60000)) / 1000
            unit = expand(rng, "gal|G|Gal" if market.country == "US" else "L|l|Ltr")
        elif measured:
            quantity, name = Decimal(rng.randint(10, 300)) / 100, "<produce>"
            unit = "lb" if market.country == "US" else "kg"
            quantity += Decimal(rng.randrange(10) if unit == "kg" else 0) / 1000
        elif rng.random() < several:
            bulk = trade in ("services", "wholesale", "hardware", "stationery") and rng.random() < 0.4
            quantity = Decimal(
                rng.choice([5, 8, 10, 12, 15, 20, 24, 40, 50, 100] if bulk else [2, 2, 2, 2, 3, 3, 4, 5, 6])
            )
            if trade == "services" and rng.random() < 0.25:
                quantity += Decimal(rng.choice(["0.5", "0.25", "0.75"]))
        gross = money(market, quantity * price)
        discount, share = _discount(rng, market, gross) if rng.random() < discounts else (ZERO, None)
        description = describe(rng, market, name, terse)
        rate = rng.choice(rates)
        items.append(
            Item(description, quantity, price, gross, rate, expand(rng, code), unit, measured, discount, share)
        )
    return items


def _discount(rng: random.Random, market: Market, whole: Decimal) -> tuple[Decimal, Decimal | None]:
    share = Decimal(rng.choice([3, 5, 5, 10, 10, 10, 15, 20, 20, 25, 30, 50]))
    exact = money(market, whole * share / 100)
    flat = make_price(rng, market, float(exact / market.scale), "round")
    return (flat, None) if flat < whole and rng.random() < 0.45 else (exact, share)


def make_sale(
    rng: random.Random, market: Market, items: list[Item], *, tax_included: bool = False, discount: bool = False,
    shipping: bool = False, service: bool = False, tip: bool = False, rounding: bool = False, cash: bool = False,
    stacked_rates: Sequence[Decimal] = (),
) -> Sale:  # fmt: skip
    """Sum the items, with the extras that are asked for.

    `stacked_rates` are taxes that each fall on everything taxable (state and city, GST and PST), in place of the
    items' own. An item at a rate of zero bears none of them.
    """
    items_total = sum((item.amount for item in items), ZERO)
    off, share = _discount(rng, market, items_total) if discount else (ZERO, None)
    carriage = make_price(rng, market, rng.uniform(2, 25), rng.choice(["nines", "round"])) if shipping else ZERO
    service_rate = Decimal(rng.choice(["5", "10", "10", "10", "7.5", "12.5", "15", "18"])) if service else ZERO
    service_charge = money(market, (items_total - off) * service_rate / 100)
    charged = items_total - off + carriage + service_charge

    groups: dict[Decimal, Decimal] = {}
    for item in items:
        groups[item.tax_rate] = groups.get(item.tax_rate, ZERO) + item.amount
    groups = {rate: money(market, part * charged / (items_total or ONE)) for rate, part in sorted(groups.items())[::-1]}
    groups[max(groups)] += charged - sum(groups.values())
    stacked = [(rate, charged - groups.get(ZERO, ZERO)) for rate in stacked_rates]  # Two may have the same rate.
    taxes = []
    for rate, part in stacked or groups.items():
        amount = money(market, part * rate / (100 + rate if tax_included else 100))
        taxes.append(TaxLine(rate, part - amount if tax_included else part, amount))
    tax = sum((line.amount for line in taxes), ZERO)

    due = charged if tax_included else charged + tax
    gratuity = money(market, due * rng.choice([10, 15, 18, 20, 22]) / 100) if tip else ZERO
    if tip and rng.random() < 0.5:
        gratuity = make_price(rng, market, float(gratuity / market.scale), "round")
    total = money(market, round_to(due + gratuity, market.cash_step)) if rounding else due + gratuity
    note = Decimal(rng.choice([1, 5, 10, 10, 20, 20, 50, 100])) * 10 ** max(0, market.scale.adjusted())
    paid = money(market, round_to(total, note, ROUND_CEILING)) if cash and rng.random() < 0.8 else total
    return Sale(
        items, tax_included, items_total, off, share, carriage, service_charge, service_rate, taxes, tax, gratuity,
        total - due - gratuity, total, paid, paid - total,
    )  # fmt: skip
