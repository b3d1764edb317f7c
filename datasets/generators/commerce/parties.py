"""Made-up companies and people, with addresses and identifiers that pass their checksums."""

import random
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from faker import Faker
from stdnum import iban

from seetell.core.values.words import fold
from seetell.datasets.generators.commerce.markets import Market
from seetell.datasets.generators.commerce.patterns import expand, invent_word
from seetell.datasets.generators.commerce.wording import defaults, language_file

POOL = 100  # numbers of each form; a valid one can take a hundred tries, so they are kept
INSTITUTIONS = 0.25  # their share of the firms
# Trades that take another's kind of name.
NAMED_LIKE = {"cafe": "coffee", "fastfood": "restaurant", "bar": "restaurant", "hardware": "shop", "clothing": "shop",
              "stationery": "shop", "electronics": "shop", "wholesale": "firm", "services": "firm",
              "parking": "transport", "taxi": "transport", "travel": "carrier", "utility": "supplier"}  # fmt: skip


@dataclass(frozen=True)
class Party:
    name: str  # as over the door, or a person's
    legal_name: str
    address: list[str]
    phone: str
    tax_id_caption: str
    tax_id: str
    email: str
    web: str


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)


def local_text(rng: random.Random, market: Market, pattern: str) -> str:
    """Expand a pattern whose references are keys of the `names` tables or else Faker's methods, like `<city>`."""
    tables = market.names, language_file(market.language).get("names", {}), defaults()["names"]

    def resolve(name: str) -> str:
        for names in tables:
            if name in names:
                return expand(rng, names[name], resolve)
        fake = _faker(market.faker or market.locale)
        fake.random = rng
        return " ".join(getattr(fake, name)().split())

    return expand(rng, pattern, resolve)


@cache
def _checked(pattern: str, checker: str, index: int) -> str:
    rng, is_valid = random.Random(f"{pattern}{index}"), import_module(f"stdnum.{checker}").is_valid
    while True:
        number = expand(rng, pattern)
        if checker == "iban":
            number = number[:2] + iban.calc_check_digits(number) + number[4:]
        if is_valid(number):
            return number


def make_iban(rng: random.Random, market: Market) -> str | None:
    """Without spaces. None where the market's banks have none."""
    return _checked(market.iban, "iban", rng.randrange(POOL)) if market.iban else None


def _domain_name(rng: random.Random, name: str) -> str:
    """What a company of that name would register: its words run together or hyphenated, one word, or its initials."""
    words = re.findall("[a-z0-9]+", fold(name).replace("'", "")) or [invent_word(rng).lower()]
    initials = "".join(word[0] for word in words) if len(words) > 2 else words[0]
    forms = ["".join(words[:2]), "".join(words[:3]), "-".join(words[:3]), max(words, key=len), initials]
    return rng.choices(forms, [4, 3, 2, 2, 1])[0]


def _party(rng: random.Random, market: Market, name: str, legal_name: str, mailbox: str) -> Party:
    caption, pattern, checker = rng.choice(market.tax_ids)
    tax_id = _checked(pattern, checker, rng.randrange(POOL)) if checker else expand(rng, pattern)
    host = f"{_domain_name(rng, name)}.{expand(rng, market.domain)}"
    address = local_text(rng, market, market.address).split("\n")
    phone = expand(rng, market.phone)
    return Party(name, legal_name, address, phone, expand(rng, caption), tax_id, f"{mailbox}@{host}", f"www.{host}")


def make_company(rng: random.Random, market: Market, trade: str = "services") -> Party:
    """A business whose name suits the trade, which is one of `goods.TRADES`."""
    kind = NAMED_LIKE.get(trade, trade)
    pattern = local_text(rng, market, "<company_form>").replace("KIND", f"<{kind}>").replace("NAME", "<proper>")
    if kind == "firm" and rng.random() < INSTITUTIONS:
        name = local_text(rng, market, "<institution>")
        return _party(rng, market, name, name, local_text(rng, market, "<mailbox>"))
    name, form = local_text(rng, market, pattern), local_text(rng, market, market.legal_form)
    legal_name = form.replace("NAME", name) if "NAME" in form else f"{name} {form}"
    return _party(rng, market, name, legal_name, local_text(rng, market, "<mailbox>"))


def make_person(rng: random.Random, market: Market) -> Party:
    name = local_text(rng, market, "<person>")
    return _party(rng, market, name, name, "mail")
