import io
import random

import pytest
from openpyxl import Workbook

from seetell.core.corrections import Correction, Entry, apply_correction
from seetell.core.errors import UsageError
from seetell.core.interpret import assess, reconcile
from seetell.core.result import Extraction, Findings
from seetell.core.vendors import ListedVendor, Vendors, read_vendor_list
from seetell.core.vendors.mentions import printed
from seetell.core.vendors.names import parse_name
from tests.core.pages import cite, typed

HARLOW_IBAN, MUELLER_IBAN, OWN_IBAN = "GB82WEST12345698765432", "DE89370400440532013000", "NL91ABNA0417164300"
LISTED = [
    ListedVendor("V-1", "Harlow Packaging Ltd", ("GB123456789",), (HARLOW_IBAN,)),
    ListedVendor("V-2", "Müller & Söhne GmbH", ("DE136695976",), (MUELLER_IBAN,)),
    ListedVendor("V-3", "Meier Bau AG"),
    ListedVendor("V-4", "Meier Bau GmbH"),
    ListedVendor("V-5", "Northern Studio 54"),
    ListedVendor("V-9", "Tulip Trading B.V.", ("NL004495445B01",), (OWN_IBAN,)),
]


def matched(vendors=None, also="", **texts):
    pages = [typed("\n".join([also, *texts.values()]))]
    evidence = (vendors or Vendors(listed=LISTED)).evidence(pages)
    findings = Findings(type="invoice", fields={name: cite(pages, text) for name, text in texts.items()})
    values = reconcile(evidence.normalise(findings, None))
    vendor, checks = evidence.match(values.fields)
    return Extraction(source="a.pdf", vendor=vendor, **assess(values, checks, 0.9))


def verdicts(result):
    return {check.name: check.passed for check in result.checks}


@pytest.mark.parametrize(
    ("field", "text", "wanted"),
    [
        ("vendor_name", "HARLOW PACKAGING LIMITED", "V-1"),
        ("vendor_name", "Har1ow Packagng", "V-1"),
        ("vendor_name", "Mueller und Soehne G.m.b.H.", "V-2"),
        ("vendor_name", "Meier Bau GmbH", "V-4"),
        ("vendor_tax_id", "123 4567 89", "V-1"),
        ("iban", "DE89 37O4 0044 0532 0130 00", "V-2"),
        ("vendor_name", "Meyer Bau GmbH", None),
        ("vendor_name", "Harlow Printing Ltd", None),
        ("vendor_name", "Northern Studio 55", None),
    ],
)
def test_a_vendor_is_matched_in_spite_of_misreadings_and_legal_forms(field, text, wanted):
    vendor = matched(**{field: text}).vendor
    assert (vendor and (vendor.id, vendor.matched_by)) == (wanted and (wanted, field))


def test_a_tie_is_flagged_and_not_guessed():
    result = matched(vendor_name="Meier Bau")
    assert result.vendor is None and verdicts(result) == {"vendor_known": False}


def test_another_iban_fails_a_check_even_if_it_is_another_vendors_or_the_model_missed_it():
    assert verdicts(matched(vendor_name="Harlow Packaging", iban=HARLOW_IBAN)) == {"iban_known": True}
    for shown in {"iban": MUELLER_IBAN}, {"also": "New bank: CH93 0076 2011 6238 5295 7"}:
        result = matched(vendor_name="Harlow Packaging", **shown)
        assert result.vendor.id == "V-1" and verdicts(result) == {"iban_known": False}


def test_a_corrected_vendor_or_iban_is_matched_again():
    before, vendors = matched(vendor_name="Harlow Packaging", iban=MUELLER_IBAN), Vendors(listed=LISTED)
    renamed = Correction(fields={"vendor_name": Entry(text="Müller & Söhne")})
    after = apply_correction(before, renamed, vendors=vendors)
    assert after.vendor.id == "V-2" and verdicts(after)["iban_known"]
    assert apply_correction(before, renamed).vendor is None
    assert not verdicts(apply_correction(before, Correction(type="receipt")))["iban_known"]


@pytest.mark.parametrize("company", ["Tulip Trading", "NL 0044.95.445.B01"])
def test_the_company_is_never_the_vendor(company):
    vendors = Vendors([company], LISTED)
    result = matched(vendors, vendor_name="TULIP TRADING BV", vendor_tax_id="NL004495445B01", iban=OWN_IBAN)
    assert result.vendor is None and not any(result.fields.values())
    pages = [typed("Bill to: Tulip Trading B.V. Purchasing\nVAT NL004495445B01\nTulip Trading Supplies")]
    against = {(hint.name, printed(pages, hint.spans[0])) for hint in vendors.evidence(pages).hints if hint.weight < 0}
    assert against == {("vendor_name", "Tulip Trading B.V."), ("vendor_tax_id", "NL004495445B01")}


def test_the_addressee_is_not_matched_by_its_debited_account():
    assert matched(vendor_name="City Water", customer_name="Tulip Trading", iban=OWN_IBAN).vendor is None


def test_a_name_keeps_its_key_through_case_spacing_and_forms():
    rng = random.Random(0)
    for _ in range(200):
        name = " ".join("".join(rng.choices("bcdfgkptvwxz", k=rng.randint(4, 8))) for _ in range(rng.randint(1, 3)))
        printing = f"{name.upper().replace(' ', rng.choice([' ', '-', '  ']))}, {rng.choice(['Ltd.', 'S.A.', 'GmbH'])}"
        assert parse_name(printing).key == parse_name(name).key


def workbook(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        "id,name,tax id,IBAN\n7,Café Ost,DE136695976,A\n7,Café Ost,,B\n".encode(),
        "Liste\r\n\r\nKreditor;Name 1;USt-IdNr.;IBAN 1;IBAN 2\r\n7;Café Ost;DE136695976;A;B\r\n;;\r\n".encode("cp1252"),
        "Vendor No.\tVendor\tVAT Registration No.\tIBAN\n'7\t Café\u00a0Ost\tDE136695976\tA; B".encode("utf-16"),
        workbook(
            ["Vendors"], ["Supplier ID", "Supplier name", "VAT number", "IBAN"], [7, "Café Ost", "DE136695976", "A,B"]
        ),
    ],
    ids=["plain", "german", "unicode text", "workbook"],
)
def test_a_list_is_the_same_however_it_was_exported(data):
    assert read_vendor_list(data, "v") == [ListedVendor("7", "Café Ost", ("DE136695976",), ("A", "B"))]


def test_utf8_without_a_byte_order_mark_stays_utf8():
    assert read_vendor_list("id,name\n1,残啦国尺\n".encode(), "v")[0].name == "残啦国尺"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2\n", "needs a header"),
        ("id,name\n", "no row"),
        ("id,name\n1,Harlow, Sons\n", "Line 2"),
        ("id;name;tax_id\n1;Harlow;1,23457E+11\n", "rounded"),
        ("PK\x03\x04 cut short", "workbook"),
    ],
)
def test_an_unusable_list_is_refused_with_the_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        read_vendor_list(text.encode(), "v")
