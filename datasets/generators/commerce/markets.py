"""Countries as a seller meets them. The facts are in markets.toml."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path

from seetell.datasets.generators.commerce.patterns import load_patterns


@dataclass(frozen=True, eq=False)
class Market:
    """Text fields from `signs` on are patterns."""

    locale: str  # like en_US
    country_name: str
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
    tax_name: str
    tax_ids: tuple[tuple[str, str, str], ...]  # caption, number, and the stdnum module that checks it
    phone: str
    address: str  # lines are parted by a line feed
    legal_form: str
    domain: str
    iban: str = ""
    faker: str = ""  # the locale of its names, where that is another

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def country(self) -> str:
        return self.locale[3:]


@cache
def markets() -> dict[str, Market]:
    """Every market by its locale."""
    tables = load_patterns(Path(__file__).with_suffix(".toml"))
    found = {}
    for locale, own in tables["market"].items():
        facts = tables["default"] | tables["market"].get(own.get("like"), {}) | own
        facts.pop("like", None)
        facts["scale"], facts["cash_step"] = Decimal(facts["scale"]), Decimal(facts["cash_step"])
        facts["tax_rates"] = tuple(map(Decimal, facts["tax_rates"].split()))
        facts["tax_ids"] = tuple(map(tuple, facts["tax_ids"]))
        found[locale] = Market(locale=locale, **facts)
    return found
