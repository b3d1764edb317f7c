import pytest

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.core.interpret import check_locale, interpret
from seetell.core.result import Findings
from seetell.core.schema import FIELDS, ITEM_COLUMNS
from tests.core.interpret.documents import RECEIPT, failed, receipt, run


def test_a_sound_receipt_is_normalised_and_needs_no_review():
    result = receipt()
    assert (tuple(result.fields), tuple(result.items[0])) == (FIELDS, ITEM_COLUMNS)
    assert {name: found.value for name, found in result.fields.items() if found} == {
        "vendor_name": "Maple Tools", "date": "2024-04-05", "time": "14:32", "currency": "USD",
        "subtotal": "26.64", "tax": "2.13", "total": "28.77",
    }  # fmt: skip
    assert bounds(result.fields["currency"].regions[0].polygon) == (130, 140, 140, 156)
    assert {"items_add_up", "totals_add_up", "tax_matches_rate"} <= {check.name for check in result.checks}
    assert not failed(result) and not result.needs_review


def test_a_total_that_does_not_add_up_is_kept_and_flagged():
    result = receipt(RECEIPT.replace("28.77", "38.77"), total="$38.77")
    assert (result.fields["total"].value, failed(result), result.needs_review) == ("38.77", ["totals_add_up"], True)


def test_doubt_a_missing_date_and_other_documents_need_review():
    assert receipt(confidence=0.7).needs_review
    assert receipt(kind="other").needs_review
    assert run(RECEIPT, total="$28.77").needs_review
    assert interpret(Findings(type="receipt"), [], None, 0.9)["needs_review"]


@pytest.mark.parametrize(
    ("clue", "locale", "day"),
    [
        ("Dayton,OH45402", "de", "2024-04-05"),
        ("(937) 555-0142", None, "2024-04-05"),
        ("Dayton, OH 45402\nReturn by 19/06/2024", None, "2024-05-04"),
        ("Printed 5 April 2024", "de", "2024-04-05"),
        ("Bath BA1 1LZ", "en_US", "2024-05-04"),
        ("Vielen Dank", None, "2024-05-04"),
        ("JALANSAGU,KUALALUMPUR", None, "2024-05-04"),
        ("Tel +61 2 5550 1234", None, "2024-05-04"),
        ("€", None, "2024-05-04"),
        ("Thank you", "en-US", "2024-04-05"),
        ("Thank you", "de", "2024-05-04"),
        ("Thank you", None, None),
    ],
)
def test_date_order_goes_by_own_dates_then_origin_then_locale(clue, locale, day):
    result = run(f"{clue}\n04/05/2024\nTotal  6.49", locale, date="04/05/2024", total="6.49")
    assert (result.fields["date"].text, result.fields["date"].value) == ("04/05/2024", day)
    assert failed(result) == ([] if day else ["date_order_known"])


def test_the_vendors_address_outweighs_the_customers():
    text = "Leeds LS1 4AP\nAustin, TX 78701, USA\n04/05/2024"
    result = run(text, date="04/05/2024", vendor_address="Leeds LS1 4AP", customer_address="Austin, TX 78701, USA")
    assert result.fields["date"].value == "2024-05-04"


def test_a_short_year_comes_first_only_where_that_is_usual():
    days = [run(f"{clue}\n18-12-25", date="18-12-25").fields["date"].value for clue in ("Kvitto Stockholm", "Sdn Bhd")]
    assert days == ["2018-12-25", "2025-12-18"]


@pytest.mark.parametrize(
    ("text", "total", "value", "currency"),
    [
        ("Kvitto Uppsala\nSumma kr  1 217,80", "1 217,80", "1217.80", "SEK"),
        ("Oslo, MVA\nSum  kr 99,-", "99,-", "99", "NOK"),
        ("Toronto ON M5V 2T6\nTotal  $9.50", "$9.50", "9.50", "CAD"),
        ("Sydney NSW 2000\nAll prices in USD\nTotal  $9.50", "$9.50", "9.50", "USD"),
        ("Kapital 25.000 EUR\nTotal CHF  1'217.80", "1'217.80", "1217.80", "CHF"),
        ("Maju Sdn Bhd\nPrice (RM)\nTotal  9.00", "9.00", "9.00", "MYR"),
        ("Grand Total Rs.  1,23,450.00", "1,23,450.00", "123450.00", "INR"),
        ("TOTAL Rp  57.545", "57.545", "57545", "IDR"),
        ("TOTAL  57.500", "57.500", "57500", None),
        ("Total KWD  12.500", "12.500", "12.500", "KWD"),
        ("Dayton, OH 45402\nRM 204\nTRY OUR PIE\nTotal  1,234 R", "1,234", "1234", None),
        ("TOTAL  1.234", "1.234", None, None),
    ],
)
def test_amounts_and_currency_follow_the_document(text, total, value, currency):
    result = run(text, total=total)
    assert result.fields["total"].value == value
    assert (result.fields["currency"] and result.fields["currency"].value) == currency
    assert failed(result) == ([] if value else ["decimal_mark_known"])


def test_a_bare_dollar_is_a_doubtful_usd_unless_the_locale_has_dollars():
    guessed, told = (run("Total  $9.50", locale, total="$9.50").fields["currency"] for locale in (None, "en_AU"))
    assert (guessed.value, told.value) == ("USD", "AUD")
    assert guessed.confidence < 0.9 < told.confidence


def test_three_decimals_in_a_line_follow_its_amount():
    rows = [("1.000", "25.000", "25,000"), ("0.500", "30.000", "15.000")]
    items = [dict(zip(("quantity", "unit_price", "amount"), row, strict=True)) for row in rows]
    result = run("\n".join("  ".join(row) for row in rows), items=items)
    assert [[item[name].value for name in items[0]] for item in result.items] == [
        ["1.000", "25000", "25000"],
        ["0.500", "30000", "15000"],
    ]


def test_a_discount_is_positive_and_the_only_tax_row_takes_the_tax():
    result = run("-2.00\n8%  1.50", discount="-2.00", tax="1.50", taxes=[{"rate": "8%"}])
    assert (result.fields["discount"].value, result.taxes[0]["amount"].value) == ("2.00", "1.50")


@pytest.mark.parametrize(
    ("name", "caption", "number", "passed"),
    [
        ("iban", "IBAN", "DE89 3704 0044 0532 0130 00", [True]),
        ("iban", "IBAN", "DE89 3704 0044 0532 0130 01", [False]),
        ("iban", "IBAN", "DE89 **** **** **** 0130 00", []),
        ("vendor_tax_id", "USt-IdNr.", "DE 136695976", [True]),
        ("vendor_tax_id", "USt-IdNr.", "DE 136695977", [False]),
        ("vendor_tax_id", "ABN:", "83 914 571 674", [False]),
        ("vendor_tax_id", "Tax no.", "83 914 571 674", []),
    ],
)
def test_checksums_apply_where_the_kind_is_certain(name, caption, number, passed):
    result = run(f"{caption} {number}", **{name: number})
    assert [check.passed for check in result.checks if check.name == f"{name}_checksum"] == passed


def test_an_unknown_script_is_flagged_unless_it_is_only_a_logo():
    assert not failed(receipt("\ufffd\ufffd\n" + RECEIPT))
    assert not failed(receipt("A\ufffd\n" + RECEIPT, vendor_name="A\ufffd"))  # a smudge
    name = "A\ufffd\ufffd"
    for result in receipt("\ufffd" * 40 + "\n" + RECEIPT), receipt(f"{name}\n{RECEIPT}", vendor_name=name):
        assert failed(result) == ["script_known"]
        assert "paddleocr" in result.checks[-1].detail


def test_locales_are_validated():
    assert [check_locale(name) for name in ("en_US", "en-us", "de", None)] == ["en_US", "en_US", "de", None]
    for name in "", "xx", "german", "../en":
        with pytest.raises(UsageError, match="en_US"):
            check_locale(name)


def test_an_items_discount_may_be_a_percentage():
    result = run("Glue  50.00  10%\nTotal  45.00", items=[{"amount": "50.00", "discount": "10%"}], total="45.00")
    assert (result.items[0]["discount"].value, failed(result)) == ("10", [])


def test_one_foreign_code_far_from_the_amounts_is_doubtful():
    assert run("Maju Sdn Bhd, SEK 7, Shah Alam\nTotal  9.00", total="9.00").fields["currency"].confidence < 0.9


@pytest.mark.parametrize(
    ("rows", "failures"), [("TOTAL  28.77\nRounding  -0.02", []), ("Rounding  -0.02\nTOTAL  28.77", ["totals_add_up"])]
)
def test_rounding_under_the_total_may_belong_to_the_payment(rows, failures):
    result = run(f"Subtotal  26.64\nTax  2.13\n{rows}", subtotal="26.64", tax="2.13", total="28.77", rounding="-0.02")
    assert failed(result) == failures


def test_a_subtotal_that_includes_the_tax_gives_way_to_the_sum_before_tax():
    taxes = [{"rate": "6%", "base": "7.74", "amount": "0.46"}]
    result = run("Subtotal 8.20\nTotal 8.20\nGST 6% 7.74 0.46", taxes=taxes, subtotal="8.20", total="8.20")
    assert result.fields["subtotal"].value == "7.74" and not failed(result)


def test_the_tax_is_not_given_to_a_row_of_exempt_goods():
    result = run("At 0%  39.40\nGST  0.78", taxes=[{"rate": "0%", "base": "39.40"}], tax="0.78")
    assert result.taxes[0]["amount"] is None and not failed(result)


def test_a_faint_sign_of_another_country_gives_way_to_the_documents_own():
    result = run(RECEIPT.replace("Glue ", "Glue €"), confidence=0.3, currency="€", total="$28.77")
    assert result.fields["currency"].value == "USD"


@pytest.mark.parametrize(
    ("name", "printed", "value"),
    [
        ("document_number", "Nº20418", "20418"),
        ("document_number", "č.2024118", "2024118"),
        ("document_number", "Nr. A-17", "A-17"),
        ("document_number", "NO-2231", "NO-2231"),
        ("document_number", "NOV24/7", "NOV24/7"),
        ("iban", "4111", None),
        ("iban", "GB82 WEST 1234 5698 7654 32", "GB82WEST12345698765432"),
        ("bic", "COBA DE FF XXX", "COBADEFFXXX"),
        ("bic", "Sparkasse", None),
        ("card_last4", "**** **** **** 4242", "4242"),
        ("card_last4", "VISA", None),
        ("bank_account", "Barclays", None),
    ],
)
def test_an_identifier_loses_its_sign_and_must_be_of_its_kind(name, printed, value):
    assert run(printed, **{name: printed}).fields[name].value == value


def test_a_check_quotes_only_amounts_that_the_result_has():
    taxes = [{"rate": "6%", "base": "31.70", "amount": "1.90"}]
    result = run("Subtotal 33.60\nTotal 33.60\nGST 6% 31.70 1.90", taxes=taxes, subtotal="33.60", total="33.60")
    assert "subtotal 31.70" in next(check.detail for check in result.checks if check.name == "totals_add_up")
