import pytest

from seetell.core.geometry import rectangle
from seetell.core.interpret import normalise
from seetell.core.result import Findings, Region, Value
from seetell.core.text import Line, PageText, Word
from seetell.core.values.conventions import Conventions
from seetell.core.values.signs import currency_codes
from seetell.core.values.vocabulary import is_currency, is_legal_form, is_month
from seetell.core.values.words import cldr, languages


def fields(text, locale=None, **found):
    """The normalised fields of a page with these lines, on which a model found these texts."""
    lines = []
    for row, line in enumerate(text.split("|")):
        boxes = [rectangle(90 * n, 30 * row, 90 * n + 80, 30 * row + 20) for n in range(20)]
        lines.append(Line.of([Word(word, 1.0, box) for word, box in zip(line.split(), boxes, strict=False)], 1))

    def value(printed):
        line = next(line for line in lines if printed in line.text)
        polygon, _ = line.part(line.text.index(printed), line.text.index(printed) + len(printed))
        return Value(text=printed, confidence=1.0, regions=[Region(page=1, polygon=polygon)])

    findings = Findings(type="invoice", fields={name: value(printed) for name, printed in found.items()})
    row = normalise(findings, [PageText(1, 2000, 2000, "px", tuple(lines))], locale).fields
    return {name: value.value for name, value in row.items() if value}


@pytest.mark.parametrize(
    ("text", "total", "amount", "currency"),
    [
        ("Total LYD 115.000", "115.000", "115.000", "LYD"),
        ("Amman|Total JD 14.500", "14.500", "14.500", "JOD"),
        ("Salmiya, Kuwait|Total K.D. 80.325", "80.325", "80.325", "KWD"),
        ("Total E£1,537.86", "E£1,537.86", "1537.86", "EGP"),
        ("Total GHS 1,618.80", "1,618.80", "1618.80", "GHS"),
        ("Kampala, Uganda|Total USh 45,000", "45,000", "45000", "UGX"),
        ("Kingston, Jamaica|Total $950.00", "$950.00", "950.00", "JMD"),
        ("Zagreb|Ukupno 120,50 kn", "120,50", "120.50", "HRK"),
        ("Итого 64 752,00 руб.", "64 752,00", "64752.00", "RUB"),
        ("ご請求金額 ￥880,000", "￥880,000", "880000", "JPY"),
        ("Total ¥477.90", "¥477.90", "477.90", "CNY"),
        ("합계 1,483,900원", "1,483,900원", "1483900", "KRW"),
        ("Total 1,618.80|Every price is in pounds sterling.", "1,618.80", "1618.80", "GBP"),
        ("Austin, TX 78701|Total $18.80|All amounts in Canadian dollars", "$18.80", "18.80", "CAD"),
        ("Vancouver, Canada|Total $13.13|USD 11.82", "$13.13", "13.13", "CAD"),
        ("Milano, Italia|Totale 597,79|Controvalore GBP 511,20", "597,79", "597.79", None),
        ("Atatürk Cad. No:3 Ankara|Toplam 307,45", "307,45", "307.45", None),
        ("Tank TOP 9.00|PEN 3.00|Total 12.00", "12.00", "12.00", None),
    ],
)
def test_a_currency_is_known_by_its_sign_code_or_name(text, total, amount, currency):
    found = fields(text, total=total)
    assert (float(found["total"]), found.get("currency")) == (float(amount), currency)


@pytest.mark.parametrize("other", ["Fr", "RM", "EUR"])
def test_the_totals_own_sign_comes_before_any_other(other):
    text = f"Salina, KS 67401|Spot {other} 170.00|Total $620.10"
    assert fields(text, total="$620.10", currency=other)["currency"] == "USD"


@pytest.mark.parametrize("other", ["Fr", "RM"])
def test_friday_and_room_are_no_currencies(other):
    text = f"Salina, KS 67401|Night {other} 214 170.00|Total 620.10"
    assert "currency" not in fields(text, total="620.10", subtotal="170.00", currency=other)


def test_every_iso_code_names_its_currency():
    assert len(cldr()["decimals"]) > 153
    assert all(currency_codes(code) == (code,) for code in cldr()["decimals"])


def test_the_country_says_which_month_a_shared_name_is():
    day = "16 listopada 2023"
    assert fields(f"Zagreb|{day}", date=day)["date"] == "2023-10-16"
    assert fields(f"Warszawa|{day}", date=day)["date"] == "2023-11-16"


@pytest.mark.parametrize(("place", "day"), [("Budapest Kft.", "2021-08-19"), ("Stockholm", "2019-08-21")])
def test_the_country_says_where_a_short_year_stands_among_dots(place, day):
    assert fields(f"{place}|21.08.19", date="21.08.19")["date"] == day


def test_a_second_printing_shows_that_the_year_comes_first():
    assert fields("Sep. 24, 2018|18/09/24", date="18/09/24")["date"] == "2018-09-24"


def test_a_date_without_a_year_takes_the_nearest_to_the_documents():
    conventions = Conventions(
        Findings(type="invoice", fields={"date": Value(text="5 Jan 2024", confidence=1, regions=[])}), [], None
    )
    days = [str(conventions.read(text).certain) for text in ("Dec 1", "23rd March", "12月31日", "31.12.")]
    assert days == ["2023-12-01", "2024-03-23", "2023-12-31", "2023-12-31"]
    assert conventions.read("March 2024") is conventions.read("30 days") is None


def test_the_facts_from_the_cldr_cover_every_language():
    assert set(cldr()["months"]) == set(languages()), "Run python -m seetell.core.values.cldr."


def test_words_are_known_by_their_kind_in_any_script():
    assert all(map(is_legal_form, ["GmbH,", "s.r.o.", "ООО", "Α.Ε.", "OÜ", "株式会社山田", "(주)한빛", "AS"]))
    assert all(map(is_month, ["Sept.", "19-Mar-24", "марта", "Μαρτίου", "2024年3月19日"]))
    assert all(map(is_currency, ["€", "$12.00", "руб.", "7,086円", "GHS", "zł"]))
    assert not any(test(word) for test in (is_legal_form, is_month, is_currency) for word in ("as", "Total", "TOP"))
