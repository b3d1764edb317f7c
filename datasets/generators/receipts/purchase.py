"""What was bought where, and how it was paid for. habits.toml has the probabilities."""

import datetime as dt
import random
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from seetell.datasets.generators.commerce import Item, Market, Sale, load_patterns, make_items, make_sale
from seetell.datasets.generators.commerce.goods import goods_text
from seetell.datasets.generators.commerce.markets import choose_market
from seetell.datasets.generators.commerce.sale import ONE, ZERO, make_price, money

FOOD = ("restaurant", "fastfood", "cafe", "bar")
SHORT = ("fuel", "parking", "taxi")
FIRST_DAY, DAYS = dt.datetime(2002, 1, 1), 29 * 365


@dataclass(frozen=True)
class Purchase:
    market: Market
    habits: dict[str, Any]
    trade: str
    moment: dt.datetime
    sale: Sale
    kinds: list[str]  # of each item: "item", "add_on", "deposit" or "void"
    cash: bool
    refund: bool


def pick(rng: random.Random, weights: dict[str, float]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def _rates(rng: random.Random, market: Market, habits: dict[str, Any], trade: str) -> list[Decimal] | None:
    if rng.random() < habits["untaxed"]:
        return [ZERO]
    if market.country in ("US", "CA"):
        rate = rng.choice(market.tax_rates)
        return [rate, ZERO] if trade in ("grocery", "pharmacy") and rng.random() < 0.7 else [rate]
    return None


def _follower(rng: random.Random, market: Market, trade: str, item: Item, kind: str) -> Item:
    """The line that a void, a deposit or a priced add-on puts under an item."""
    if kind == "void":
        return replace(item, quantity=-item.quantity, gross=-item.gross, discount=-item.discount)
    free = kind == "add_on" and rng.random() < 0.3
    dollars = rng.uniform(0.05, 0.3) if kind == "deposit" else rng.uniform(0.3, 3)
    price = money(market, ZERO) if free else make_price(rng, market, dollars, "round")
    name = goods_text(rng, market, "<modifier>" if trade in FOOD else "<household>")
    return Item(name, ONE, price, price, item.tax_rate, item.code[::-1], item.unit)


def make_purchase(rng: random.Random, locale: str | None = None) -> Purchase:
    table = load_patterns(Path(__file__).with_name("habits.toml"))
    market = choose_market(rng, "receipts", locale)
    region = table["regions"].get(market.country, "EU")
    habits = table["default"] | table[region] | {"region": region}
    trade = pick(rng, habits["trades"])
    food = trade in FOOD

    median = 1 if trade in SHORT else 5 if trade == "grocery" else 3.6 if trade == "restaurant" else 2.2
    count = min(40, max(1, round(median * rng.lognormvariate(0, 0.3 if trade in SHORT else 0.75))))
    discounts = rng.choice([0.15, 0.3, 0.7]) if rng.random() < (0.06 if food else 0.22) else 0
    terse = rng.random() < (0.2 if food else 0.45)
    rates = _rates(rng, market, habits, trade)
    follows = rng.choice([0, 0, 0, 0.15, 0.35]) if trade == "grocery" or food else 0
    items, kinds = [], []
    for item in make_items(rng, market, trade, count, rates, discounts, terse):
        copies = rng.randint(2, 3) if item.quantity == 1 and trade not in SHORT and rng.random() < 0.05 else 1
        items += [item] * copies
        kinds += ["item"] * copies
        kind = "add_on" if food else "deposit"
        if count > 2 and kinds.count("void") == 0 and not item.discount and rng.random() < 0.006:
            kind = "void"
        elif rng.random() >= follows * (1 if food else habits["deposit"]):
            continue
        items.append(_follower(rng, market, trade, item, kind))
        kinds.append(kind)
    items, kinds = items[:40], kinds[:40]

    cash = rng.random() < habits["cash"]
    included = rng.random() < market.tax_included
    rate, stacked = max(item.tax_rate for item in items), []
    if rate and not included:
        if market.locale == "fr_CA":
            stacked = list(market.tax_rates)
        elif market.country == "IN":
            stacked = [rate / 2, rate / 2]
        elif market.country in ("US", "CA") and rng.random() < (0.13 if market.country == "US" else 0.5):
            stacked = [rate, *map(Decimal, rng.sample(["0.5", "1", "1.25", "2", "2.5", "3"], rng.choice([1, 1, 2])))]
    sale = make_sale(
        rng, market, items, tax_included=included, discount=rng.random() < 0.11, cash=cash, stacked_rates=stacked,
        shipping=food and rng.random() < 0.035,
        service=trade in ("restaurant", "bar", "cafe", "hotel") and rng.random() < habits["service"],
        tip=(food or trade == "taxi") and not cash and rng.random() < habits["tip"],
        rounding=market.cash_step > Decimal("0.01") and rng.random() < habits["rounding"],
    )  # fmt: skip
    refund = not food and trade not in SHORT and rng.random() < 0.03
    moment = FIRST_DAY + dt.timedelta(rng.randrange(DAYS), hours=rng.triangular(5, 25, 15))
    return Purchase(market, habits, trade, moment, sale.negated() if refund else sale, kinds, cash, refund)
