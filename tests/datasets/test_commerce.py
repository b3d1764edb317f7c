import datetime as dt
import random
from dataclasses import replace
from decimal import Decimal

import pytest
from stdnum import iban
from stdnum.eu import vat

from seetell.datasets.generators.commerce import (
    choose_formatter,
    expand,
    make_company,
    make_iban,
    make_items,
    make_person,
    make_sale,
    markets,
)
from seetell.datasets.generators.commerce.goods import TRADES

EXTRAS = "tax_included", "discount", "shipping", "service", "tip", "rounding", "cash"


def formatter(locale, **habits):
    return replace(choose_formatter(random.Random(0), markets()[locale]), **habits)


def printed(pieces):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in pieces)


def test_patterns_choose_fill_masks_and_resolve_names():
    rng = random.Random(0)
    assert {expand(rng, "a{b|c{d|}}|<e>", str.upper) for _ in range(99)} == {"ab", "ac", "acd", "E"}
    assert {expand(rng, "#[%]%") for _ in range(200)} == {f"#{digit}%" for digit in range(1, 10)}


@pytest.mark.parametrize("locale", markets())
def test_every_sale_adds_up(locale):
    rng, market = random.Random(locale), markets()[locale]
    for trade in TRADES:
        items = make_items(rng, market, trade, rng.randint(1, 6), discounts=0.3)
        sale = make_sale(rng, market, items, **{extra: rng.random() < 0.5 for extra in EXTRAS})
        for sums in sale, sale.negated():
            charged = sum(item.amount for item in sums.items) - sums.discount + sums.shipping + sums.service_charge
            assert charged + sums.tax * (not sums.tax_included) + sums.tip + sums.rounding == sums.total
            assert sum(line.base for line in sums.taxes) == sums.net
            assert sums.paid - sums.change == sums.total
        smallest = Decimal(10) ** -market.decimals
        assert all(abs(line.base * line.rate / 100 - line.amount) <= smallest for line in sale.taxes)
        assert sale.change >= 0


@pytest.mark.parametrize("locale", markets())
def test_parties_are_complete_and_repeatable(locale):
    market = markets()[locale]
    for trade in TRADES:
        company = make_company(random.Random(trade), market, trade)
        assert company == make_company(random.Random(trade), market, trade)
        assert company.name in company.legal_name
        assert all(company.address)
    assert make_person(random.Random(0), market).email.isascii()


def test_identifiers_pass_their_checksums():
    rng = random.Random(0)
    for locale in "de_AT", "fr_BE", "nl_NL", "cs_CZ":
        assert iban.is_valid(make_iban(rng, markets()[locale]))
        assert vat.is_valid(make_company(rng, markets()[locale]).tax_id)
    assert make_iban(rng, markets()["en_US"]) is None


@pytest.mark.parametrize(
    ("locale", "habits", "text"),
    [
        ("en_IN", {"point": ".", "grouping": ",", "sign": "₹", "negative": "(x)"}, "(₹12,34,567.50)"),
        ("de_CH", {"point": ".", "grouping": "'", "sign": "Fr.", "negative": "$-x"}, "Fr.-1'234'567.50"),
        (
            "fr_FR",
            {"point": ",", "grouping": " ", "sign": "€", "negative": "-x", "sign_first": False},
            "-1 234 567,50€",
        ),
    ],
)
def test_an_amount_is_one_piece_with_its_sign_marks(locale, habits, text):
    style = formatter(locale, **{"sign_first": True, "sign_spaced": False} | habits)
    ((shown, tag),) = style.amount(Decimal("-1234567.5"), "total", currency=True)
    assert (shown, tag.value) == (text, "-1234567.50")


def test_a_discount_printed_as_negative_has_a_positive_value():
    ((shown, tag),) = formatter("en_US", negative="x-").amount(Decimal(-2), "discount")
    assert (shown, tag.value) == ("2.00-", "2.00")


def test_dates_and_times_carry_iso_values():
    moment = dt.datetime(2021, 3, 22, 0, 5, 9)
    ((shown, tag),) = formatter("de_DE").date(moment, form="(d). (month) (yy)")
    assert (shown, tag.value) == ("22. März 21", "2021-03-22")
    assert printed(formatter("en_GB").date(moment, form="(d)(th) (MON)")) == "22nd MAR"
    ((shown, tag),) = formatter("en_US").time(moment, form="(h):(mm) (AM)")
    assert (shown, tag.value) == ("12:05 AM", "00:05")
