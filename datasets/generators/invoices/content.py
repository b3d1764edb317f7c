"""What a document says, apart from how it looks: who sold what to whom, when, and on what terms."""

import datetime as dt
import random
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from seetell.datasets.generators.commerce import (
    Item,
    Market,
    Party,
    Sale,
    choose_formatter,
    expand,
    load_patterns,
    make_company,
    make_iban,
    make_items,
    make_person,
    make_sale,
    markets,
)
from seetell.datasets.generators.commerce.markets import choose_market
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.commerce.sale import CENT, ONE, ZERO, make_price, money
from seetell.datasets.generators.commerce.wording import favour_first, phrases
from seetell.datasets.rendering.sheet import RAISED, TOTAL_DUE

TRADES = {"services": 50, "wholesale": 22, "electronics": 7, "hardware": 7, "stationery": 4, "hotel": 2, "clothing": 2,
          "utility": 12, "grocery": 2, "pharmacy": 1, "restaurant": 1}  # fmt: skip
BILLS = ("invoice", "credit_note", "receipt")
# A hotel's folio is an invoice and a ticket is a receipt, each with a trade and a title of its own.
VARIANTS = {"folio": ("invoice", "hotel"), "ticket": ("receipt", "travel")}
PAYABLE = ("invoice", "proforma", "reminder")  # These ask for payment, and so they look alike.
FOREIGN_SIGNS = {"EUR": "€|EUR|EUR", "USD": "USD|USD|US$"}
SERVICES = ("services", "hotel", "utility")
PATTERNS = Path(__file__).with_name("patterns.toml")
FIRST_DAY = dt.date(2008, 1, 1)


def _in_english(market: Market) -> Market:
    return replace(
        market, locale=f"en_{market.country}", office_tax_name="VAT", named_dates=markets()["en_GB"].named_dates,
        heads=markets()["en_GB"].heads, own_heads=(), percent_first=False,
    )  # fmt: skip


class Content:
    def __init__(self, rng: random.Random, kind: str, long: bool, locale: str | None = None) -> None:
        """`kind` is a key of the phrases' titles. A `long` bill has items for more than a page."""
        self.rng, self.variant = rng, kind
        kind, trade = VARIANTS.get(kind, (kind, None))
        self.kind, market = kind, choose_market(rng, "invoices", locale)
        self.other_currency = "EUR" if market.currency == "USD" else rng.choice(["USD", "USD", "GBP", "CHF"])
        self.converts = self.maybe(0.04)  # whether sums are repeated in the other currency
        if market.currency not in FOREIGN_SIGNS and self.maybe(0.07):
            # An exporter bills in a foreign currency, and must state the tax in its own.
            self.other_currency, self.converts, code = market.currency, self.maybe(0.7), rng.choice(["EUR", "USD"])
            market = replace(market, currency=code, signs=FOREIGN_SIGNS[code], decimals=2, scale=ONE, cash_step=CENT)
        self.market = market
        exported = market.language != "en" and market.is_latin and locale is None and self.maybe(0.09)
        self.habits = _in_english(market) if exported else market  # the market whose words and habits are used
        self.language = self.habits.language
        self.format = choose_formatter(rng, self.habits, formal=True)
        if self.maybe(0.1):
            self.format = replace(self.format, sign=market.currency, sign_spaced=True)
        if self.maybe(0.015):
            self.format = replace(self.format, point=rng.choice(["", "", self.format.point]) + RAISED)
        self.tax_name = expand(rng, self.habits.office_tax_name or self.habits.tax_name)
        self.density = rng.uniform(0.35, 1.25)  # scales the probability of everything that a document can do without
        self.trade = trade or rng.choices(list(TRADES), list(TRADES.values()))[0]
        self._choose_parties()

        self.date = FIRST_DAY + dt.timedelta(rng.randrange(8000) if self.maybe(0.95) else -rng.randrange(11000))
        self.days = favour_first(rng, [30, 14, 15, 7, 10, 60, 45, 21, 20, 28, 90])
        self.at_once = self.maybe(0.12)
        self.due_date = self.date + dt.timedelta(0 if self.at_once else self.days)
        self.number = self.pattern("document_number")
        self.reference = self.pattern("payment_reference")
        self.iban = make_iban(rng, market)
        if self.iban and self.maybe(0.65):
            self.iban = " ".join(re.findall(".{1,4}", self.iban))
        self.title = self.pick(f"title.{self.variant}")
        self.customer_number, self.account = self.pattern("customer_number"), self.pattern("account")
        self.bic = self.pattern("bic").replace("__", market.country)
        self.card, self.card_digits = self.pattern("card"), expand(rng, "[####]")
        self.service = self._choose_period()

        self.tax_names: list[str] = []  # where several taxes fall on the same base
        self.whole = self.maybe(0.08)  # prices are whole, and whole amounts are printed without decimals
        self.sale = sale = self._choose_sale(long)
        self.total = sale.total
        if self.maybe(0.02):
            self.total += rng.choice([-1, 1, 1]) * min(make_price(rng, market, rng.uniform(1, 30)), abs(sale.total))
        if kind == "credit_note" and self.total > 0 and self.maybe(0.2):
            self.total = -self.total  # Some programs give only the last line its sign.
        self.paid = self.previous = self.settled = self.withheld = ZERO
        if kind == "receipt" or (kind == "invoice" and self.maybe(0.85 if self.variant == "folio" else 0.09)):
            self.paid = self.total
        elif kind == "invoice" and self.maybe(0.07):
            self.paid = money(market, self.total * rng.choice([10, 20, 25, 30, 50]) / 100)
        elif kind == "invoice" and self.maybe(0.6 if self.trade == "utility" else 0.04):
            self.previous = money(market, abs(self.total) * rng.randint(50, 160) / 100)
            self.settled = self.previous if self.maybe(0.5) else ZERO  # what was paid of the last bill
        elif kind == "invoice" and self.maybe(market.withholding):
            self.withheld = money(market, sale.net * rng.choice([2, 7, 10, 15, 20]) / 100)
        self.due = self.total + self.previous - self.settled - self.paid - self.withheld
        # Whether the totals have a line for what is left to pay, under the total.
        self.has_balance = kind == "invoice" and (self.due != self.total or bool(self.previous) or self.maybe(0.13))
        # Whether the total itself is captioned as the amount due.
        self.total_is_due = kind in PAYABLE and not self.has_balance and self.maybe(0.27)
        self.total_name = TOTAL_DUE if self.total_is_due else "total"

    def _choose_period(self) -> tuple[dt.date, dt.date]:
        """The first and last day of a stay, or of the period that is billed."""
        if self.trade == "hotel":
            end = self.date - dt.timedelta(self.rng.choice([0, 0, 0, 0, 1, 3]))
            return end - dt.timedelta(self.rng.choice([1, 1, 2, 2, 3, 4, 5])), end
        start = self.date - dt.timedelta(self.rng.choice([0, 28, 33]))
        start = start.replace(day=1) if self.maybe(0.6) else start
        return start, start + dt.timedelta(self.rng.choice([29, 30, 30, 30, 13, 90, 364]))

    def _choose_parties(self) -> None:
        rng, market = self.rng, self.market
        freelance = self.trade == "services" and self.maybe(0.2)
        self.vendor = make_person(rng, market) if freelance else make_company(rng, market, self.trade)
        others = [other for other in markets().values() if other.is_latin]
        abroad = rng.choice(others) if self.maybe(0.25 if self.habits != market else 0.05) else market
        self.private = self.maybe(0.3)
        self.customer = make_person(rng, abroad) if self.private else make_company(rng, abroad)
        if abroad != market or self.maybe(0.2):
            self.customer = replace(self.customer, address=[*self.customer.address, abroad.country_name])
            if self.maybe(0.7):
                self.vendor = replace(self.vendor, address=[*self.vendor.address, market.country_name])
        # The head may have only a brand or a branch, and the footer the company's registered name.
        self.brand = self.vendor.name + rng.choice(["", "", " " + local_text(rng, market, "<city>")])
        self.branded = not freelance and self.maybe(0.2)
        self.vendor, self.customer = self._named(self.vendor, self.branded), self._named(self.customer)

    def _named(self, party: Party, in_full: bool = False) -> Party:
        name = party.legal_name if in_full or self.maybe(0.72) else party.name
        if self.maybe(0.1 if self.market.is_latin else 0.01):
            box = f"{self.pick('caption.po_box')} {self.rng.randint(10, 99999)}"
            party = replace(party, address=[*party.address[: self.rng.randint(0, 1)], box, *party.address[1:]])
        if self.maybe(0.08):
            party = replace(
                party,
                tax_id=self.rng.choice([party.tax_id, expand(self.rng, load_patterns(PATTERNS)["foreign_tax_id"])]),
            )
        if self.maybe(0.12):
            address = [line.upper() for line in party.address] if self.maybe(0.5) else party.address
            return replace(party, legal_name=name.upper(), address=address)
        return replace(party, legal_name=name)

    def _choose_sale(self, long: bool) -> Sale:
        rng, market = self.rng, self.market
        count = rng.randint(12, 26) if long else favour_first(rng, [2, 1, 3, 3, 4, 1, 5, 6, 4, 7, 8, 10])
        self.untaxed = self.maybe(0.3 if market.country == "US" else 0.1)
        rates = [ZERO] if self.untaxed else None if self.maybe(0.7) else [market.tax_rates[0]]
        if market.country == "US" and not self.untaxed:
            rates = [rng.choice(market.tax_rates)]
        discounts = 0.55 if self.maybe(0.13) else 0
        items = make_items(rng, self.habits, self.trade, count, rates, discounts)
        if self.variant == "ticket":
            items = [replace(item, description=self.pick("value.fare")) for item in items[: rng.choice([1, 1, 2, 3])]]
        elif self.variant == "folio":
            night = replace(items[0], description=self.pick("value.night"), quantity=ONE)
            night = self._priced(night, make_price(rng, market, rng.uniform(50, 300), "round"))
            extras = [self._priced(replace(item, quantity=ONE), money(market, item.unit_price / 3)) for item in items]
            items = [night, *extras[1 : rng.randint(1, 3)]] * (self.service[1] - self.service[0]).days
        if self.whole:
            items = [self._priced(item, max(ONE, item.unit_price.to_integral())) for item in items]
        if self.maybe(0.07):
            items = [self._priced(item, item.unit_price * 10) for item in items]
        if count > 1 and self.maybe(0.1):
            price = money(market, -items[0].amount / 10) if self.maybe(0.6) else ZERO
            named = replace(items[-1], description=self.pick("sum.discount")) if price else items[-1]
            items[-1] = self._priced(replace(named, quantity=ONE, tax_rate=items[0].tax_rate), price)
        stacked = []
        if market.stacked_taxes and not self.untaxed and self.maybe(0.15 if market.country == "US" else 0.7):
            stacked = list(rng.choice(market.stacked_taxes))
            self.tax_names = [name for name, _ in stacked]
            items = [replace(item, tax_rate=sum((Decimal(rate) for _, rate in stacked), ZERO)) for item in items]
        gross_prices = 0.9 if self.variant in VARIANTS else market.gross_invoices
        sale = make_sale(
            rng, market, items, discount=self.variant not in VARIANTS and self.maybe(0.14),
            service=self.trade == "hotel" and self.variant != "folio" and self.maybe(0.3),
            tax_included=not stacked and not self.untaxed and self.maybe(gross_prices * market.tax_included),
            shipping=self.variant not in VARIANTS and self.maybe(0.04 if self.trade in SERVICES else 0.25),
            rounding=market.cash_step > Decimal("0.01") and self.maybe(0.25),
            stacked_rates=[Decimal(rate) for _, rate in stacked],
        )  # fmt: skip
        return sale.negated() if self.kind == "credit_note" and self.maybe(0.5) else sale

    def _priced(self, item: Item, price: Decimal) -> Item:
        gross = money(self.market, price * item.quantity)
        return replace(item, unit_price=price, gross=gross, discount=ZERO, discount_rate=None)

    def maybe(self, share: float) -> bool:
        return self.rng.random() < share

    def optional(self, share: float) -> bool:
        """Like `maybe`, for what a sparse document leaves out."""
        return self.rng.random() < share * self.density

    def pick(self, key: str) -> str:
        """One of the key's phrases, with references to values left in it."""
        return self.spell(favour_first(self.rng, phrases(self.language, key)))

    def spell(self, phrase: str) -> str:
        return expand(self.rng, phrase, lambda name: self.pick(name) if "." in name else f"<{name}>")

    def pattern(self, key: str) -> str:
        """A new number or code, in the market's own form if it has one."""
        own = getattr(self.market, key, "") if self.maybe(0.9) else ""
        return self._dated(own or load_patterns(PATTERNS)[key])

    def _dated(self, pattern: str) -> str:
        return re.sub("~(.)", lambda part: self.date.strftime({"Y": "%Y", "X": "%y", "M": "%m"}[part[1]]),
                      expand(self.rng, pattern))  # fmt: skip

    def other_amount(self) -> Decimal:
        return make_price(self.rng, self.market, self.rng.lognormvariate(4.5, 1.4), self.rng.choice(["any", "round"]))
