"""The traps of real business documents, with the shipped weights."""

import pytest

from seetell.core.interpret import interpret
from seetell.core.result import Extraction
from seetell.models.pointer.pointer import Pointer
from seetell.models.runtime import locate
from tests.core.pages import typed

ITEMS = """Description                     Qty      Price       Amount
Gravel, per tonne                 4      35.00       140.00
Delivery cage                     2      30.00        60.00"""
SUMS = """                                Subtotal             200.00
                                VAT 20%               40.00
                                Total               £240.00"""


def page(title="INVOICE", above="", facts="", sums=SUMS, foot=""):
    return f"""{above}
Penwick Aggregates Ltd                    {title}
7 Quarry Lane
Derby DE1 3AH
www.penwickaggregates.co.uk

Bill to                                   Number   PA-7731
Lowther Landscapes Ltd                    Date     14 May 2025
2 Mill Street                             {facts}
Ripon HG4 1EX

{ITEMS}

{sums}

{foot}"""


@pytest.fixture(scope="module")
def extract():
    pointer = Pointer(locate("pointer"))

    def run(*texts):
        pages = [typed(text, number) for number, text in enumerate(texts, 1)]
        return Extraction(source="", **interpret(pointer.find(pages), pages, None, 0.9))

    return run


def value(result, name):
    return result.fields[name] and result.fields[name].value


def test_a_plain_invoice_passes_with_its_posting(extract):
    result = extract(page())
    assert (result.type, result.needs_review) == ("invoice", False)
    assert (result.posting.net, result.posting.tax, result.posting.gross) == ("200.00", "40.00", "240.00")


@pytest.mark.parametrize("above", ["Building Britain from the ground up", "HARD HATS MUST BE WORN ON SITE"])
def test_a_slogan_a_notice_or_a_bank_is_not_the_vendor(extract, above):
    result = extract(page(above=above, foot="Pay to Midland Commercial Bank plc"))
    names = value(result, "vendor_name"), value(result, "customer_name")
    assert names == ("Penwick Aggregates Ltd", "Lowther Landscapes Ltd")


@pytest.mark.parametrize("title", ["PRO FORMA INVOICE", "QUOTATION", "PAYMENT REMINDER", "DELIVERY NOTE"])
def test_what_only_looks_like_an_invoice_is_held(extract, title):
    result = extract(page(title))
    assert (result.type, result.posting, result.needs_review) == ("other", None, True)


def test_a_pro_forma_is_named_as_one(extract):
    assert extract(page("PRO FORMA INVOICE")).subtype == "proforma"


def test_a_credit_note_without_signs_is_posted_as_negative(extract):
    assert extract(page("CREDIT NOTE")).posting.gross == "-240.00"


def test_two_taxes_at_one_rate_are_both_posted(extract):
    rows = ("Taxable value", "200.00"), ("CGST 9%", "18.00"), ("SGST 9%", "18.00"), ("Total", "236.00")
    assert extract(page(sums="\n".join(f"{'':32}{a:<17}{b:>10}" for a, b in rows))).posting.tax == "36.00"


def test_no_value_is_invented_from_a_box_number_a_card_or_an_account(extract):
    foot = "Send cheques to PO Box 4410, Derby\nPaid by Visa ending 4242"
    result = extract(page(facts="Account  550918", foot=foot))
    found = [value(result, name) for name in ("purchase_order", "iban", "due_date", "total", "document_number")]
    assert found == [None, None, None, "240.00", "PA-7731"]


def test_a_converted_sum_changes_neither_the_total_nor_the_currency(extract):
    result = extract(page(foot="For information only: EUR 283.20 at a rate of 1.18"))
    assert (result.posting.gross, result.posting.currency) == ("240.00", "GBP")


def test_an_annexs_rows_are_no_items(extract):
    annex = """Weighbridge tickets for invoice PA-7731

Description                     Qty      Price       Amount
Gravel, load of 6 May             1      35.00        35.00
Gravel, load of 9 May             3      35.00       105.00"""
    assert [item["amount"].value for item in extract(page(), annex).items] == ["140.00", "60.00"]


def test_a_previous_balance_is_no_part_of_the_total(extract):
    sums = f"{SUMS}\n{'':32}Previous balance      75.00\n{'':32}Amount due          £315.00"
    result = extract(page(sums=sums))
    assert [value(result, name) for name in ("total", "previous_balance", "amount_due")] == [
        "240.00",
        "75.00",
        "315.00",
    ]
