"""Countries as a seller meets them. The facts are in their languages' files."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any, Literal

from seetell.core.errors import UsageError
from seetell.core.values.words import fold, languages
from seetell.datasets.generators.commerce.wording import defaults, language_file


@dataclass(frozen=True, eq=False)
class Market:
    """Texts from `signs` on are patterns. A float is a probability."""

    locale: str  # like en_US
    country_name: str
    invoices: float  # its weight among generated invoices
    receipts: float  # and among till receipts
    currency: str
    decimals: int  # that prices usually have
    scale: Decimal  # what costs 1 in the United States costs about this
    cash_step: Decimal  # the smallest coin in use
    tax_rates: tuple[Decimal, ...]  # per cent, the standard rate first
    tax_included: float  # how often a till's prices include tax
    date_order: str  # dmy, mdy or ymd
    twelve_hour: float  # how often times have AM and PM
    sign_first: float  # how often the currency stands before the amount
    signs: str
    marks: str  # a decimal mark, then the grouping mark if there is one
    date_marks: str
    named_dates: str  # forms as in `Formatter.date_form`
    named_date_share: float  # on an office's documents
    negatives: str  # forms as in `Formatter.negative`
    tax_name: str
    tax_ids: tuple[tuple[str, str, str], ...]  # caption, number, and the stdnum module that checks it
    phone: str
    address: str  # lines are parted by a line feed
    legal_form: str  # follows the name, unless NAME says where that goes
    domain: str
    colons: str  # after a caption
    capitals: float  # captions in upper case
    heads: Sequence[float]  # weights of the business, letter and form heads of invoices/patterns.toml
    party_forms: float  # a party's name and address each have a caption
    dated_titles: float  # the title line has the number and the date
    supply_date: float  # a date besides those of issue and payment
    tax_columns: float  # the items end in `item_endings`
    item_endings: str  # columns, parted by spaces
    gross_invoices: float  # how much of `tax_included` also holds for invoices
    withholding: float  # the customer withholds income tax
    own_heads: Sequence[str] = ()  # the market's own forms, which most of its invoices take
    stacked_taxes: Sequence[Sequence[Sequence[str]]] = ()  # sets of taxes on the same base, each a name and a rate
    percent_first: bool = False
    office_tax_name: str = ""  # where it is not the tills'
    document_number: str = ""  # These four are for a market that has forms of its own.
    payment_reference: str = ""
    account: str = ""
    range_mark: str = ""
    names: dict[str, str] = field(default_factory=dict)  # where they differ from the language's
    iban: str = ""
    faker: str = ""  # the locale of its names, where that is another

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def country(self) -> str:
        return self.locale[3:]

    @property
    def is_latin(self) -> bool:
        return fold(self.country_name).isascii()


@cache
def markets() -> dict[str, Market]:
    """Every market by its locale. It has the default habits, then its language's, then those of one it is `like`."""
    own: dict[str, dict[str, Any]] = {}
    for language in languages():
        own |= language_file(language)["market"]
    found = {}
    for locale, facts in own.items():
        habits = defaults()["habits"] | language_file(locale[:2])["habits"]
        facts = habits | own.get(facts.get("like", ""), {}) | facts
        facts.pop("like", None)
        facts["scale"], facts["cash_step"] = Decimal(facts["scale"]), Decimal(facts["cash_step"])
        facts["tax_rates"] = tuple(map(Decimal, facts["tax_rates"].split()))
        facts["tax_ids"] = tuple(map(tuple, facts["tax_ids"]))
        found[locale] = Market(locale=locale, **facts)
    return found


def choose_market(rng: random.Random, weight: Literal["invoices", "receipts"], locale: str | None) -> Market:
    """The locale's market, which for a bare language is its first. With no locale it is any, by their weights."""
    every = list(markets().values())
    if locale is None:
        return rng.choices(every, [getattr(market, weight) for market in every])[0]
    if found := [market for market in every if locale in (market.locale, market.language)]:
        return found[0]
    raise UsageError(f"No documents can be generated for {locale!r}. The locales are {', '.join(markets())}.")
