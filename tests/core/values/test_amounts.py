import random
from decimal import Decimal

import pytest
from babel.numbers import format_currency, get_decimal_symbol

from seetell.core.values.amounts import WHOLE, mark_of_text, parse_amount, parse_quantity, parse_rate

AMOUNTS = {
    "$28.77": "28.77", "1.217,80 €": "1217.80", "1 190,00": "1190.00", "1'217.80": "1217.80", "RM9.00": "9.00",
    "1,23,450.00": "123450.00", "Rs.50": "50", "Rp. 57.500,-": "57500", "12,-": "12", "500/-": "500", ".50": "0.50",
    "-$5.00": "-5.00", "$-5.00": "-5.00", "− 5,00": "-5.00", "5.00-": "-5.00", "(5.00)": "-5.00", "11.25 CR": "-11.25",
    "-0.00": "0.00", "----12.50": "12.50", "12. 50": "12.50", "12€50": "12.50", "1O.5O": "10.50", "3.99 A": "3.99",
    "3.99 1": "3.99", "10% 4.50": "4.50", "1.190.00": "1190.00", "0.125": "0.125", "(RM) 4.50": "4.50",
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), AMOUNTS.items())
def test_an_amount_keeps_its_digits_and_sign(text, value):
    assert str(parse_amount(text)) == value


@pytest.mark.parametrize("text", ["", "free", "10%", "19.03.2024", "2 12.50", "9" * 5000])
def test_other_text_is_no_amount(text):
    assert parse_amount(text) is None


def test_the_decimal_mark_decides_only_before_three_digits():
    assert [str(parse_amount("1.250", mark)) for mark in (".", ",", WHOLE, None)] == ["1.250", "1250", "1250", "1250"]
    assert parse_amount("12,50", ".") == Decimal("12.50")
    assert parse_amount("1.346,000", WHOLE) == 1_346_000
    assert parse_amount("1,346.250", ".") == Decimal("1346.25")


@pytest.mark.parametrize("locale", ["en_US", "en_IN", "de_DE", "de_CH", "fr_FR", "nl_NL", "pt_BR", "pl_PL", "sv_SE"])
def test_whatever_babel_prints_parses_back(locale):
    rng = random.Random(locale)
    for _ in range(100):
        amount = Decimal(rng.randrange(10 ** rng.randint(1, 11)) * rng.choice([1, -1])).scaleb(-2)
        kind = rng.choice(["standard", "accounting"])
        text = format_currency(amount, rng.choice(["EUR", "USD", "SEK", "CHF"]), locale=locale, format_type=kind)
        assert parse_amount(text, get_decimal_symbol(locale)) == amount, text


def test_no_text_raises():
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices("0011259..,, '-()%$€:/xO²٣", k=rng.randint(0, 9)))
        for number in parse_amount(text, rng.choice([".", ",", WHOLE])), parse_quantity(text), parse_rate(text):
            assert number is None or number.is_finite()


def test_quantities_and_rates():
    quantities = [parse_quantity(text, ",") for text in ("2 x", "x3", "0,450 kg", "1/2", "1:30 h", "-1", "20 H87")]
    assert list(map(str, quantities)) == ["2", "3", "0.450", "0.5", "1.50", "-1", "20"]
    assert [str(parse_rate(text)) for text in ("19 %", "7,7%", "8.250%", "T1 6%")] == ["19", "7.7", "8.250", "6"]


def test_a_point_that_was_read_as_a_dash_still_parts_the_digits():
    assert [str(parse_amount(text)) for text in ("287-760", "$12-50", "12.50-")] == ["287760", "12.50", "-12.50"]


def test_a_page_of_grouped_numbers_and_no_cents_counts_in_whole_units():
    assert mark_of_text("8.600 3.120 43.110") == WHOLE
    assert mark_of_text("Total 1.250") is None


def test_amounts_read_with_raised_cents_and_in_each_markets_own_forms():
    texts = "1,618⁸⁰", "1,618 80", "1 618, 80", "１，６１８．８０", "1618-80", "△1,618.80", "=1618.80"
    assert {abs(parse_amount(text)) for text in texts} == {Decimal("1618.80")}
    assert parse_amount("▲1,000") == parse_amount("￥-1,000") == -1000
