import contextlib
import random
from decimal import Decimal
from functools import partial
from xml.sax.saxutils import escape

import pikepdf
import pytest

from seetell import Extractor
from seetell.core.documents import load_pages
from seetell.core.einvoices import read_einvoice
from seetell.core.errors import DocumentError
from seetell.core.geometry import bounds
from tests.core.documents.making import edited, mutations, pdf, rows

IBAN = "DE89370400440532013000"
ITEMS = [("Oak shelving", 4, "250.00"), ("Wall brackets", 2, "9.50")]
PAGE = [
    *("Alder Joinery GmbH", "Invoice no. R-471", "Date: 19 March 2024"),
    *("Oak shelving  4  250,00  1.000,00", "Wall brackets  2  9,50  19,00"),
    *("Net 1.019,00", "VAT 19% 193,61", "Total 1.212,61 EUR", "IBAN DE89 3704 0044 0532 0130 00"),
]


def xml(*entries):
    """Nested elements from entries such as ("A/B unit='x'", text)."""
    text = ""
    for path, content in entries:
        tags = [tag if ":" in tag else f"n:{tag}" for tag in path.split("/")]
        text += "".join(f"<{tag}>" for tag in tags) + str(content) + "".join(f"</{t.split()[0]}>" for t in tags[::-1])
    return text


def sums(items):
    net = sum(count * Decimal(price) for _, count, price in items)
    return net, (tax := round(net * Decimal("0.19"), 2)), net + tax


def ubl(items=ITEMS, root="Invoice"):
    net, tax, total = sums(items)
    quantity = "InvoicedQuantity" if root == "Invoice" else "CreditedQuantity"
    lines = [
        xml((quantity, n), ("LineExtensionAmount", n * Decimal(price)), ("Item/Name", escape(name)))
        + xml(("Price/PriceAmount", price))
        for name, n, price in items
    ]
    rate = xml(("TaxableAmount", net), ("TaxAmount", tax), ("TaxCategory/Percent", 19))
    body = xml(
        *[("ID", "R-471"), ("IssueDate", "2024-03-19"), ("DocumentCurrencyCode", "EUR")],
        ("AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName", "Alder Joinery GmbH"),
        ("PaymentMeans/PayeeFinancialAccount/ID", IBAN),
        ("TaxTotal/TaxAmount currencyID='SEK'", "9999.00"),
        ("TaxTotal", xml(("TaxAmount currencyID='EUR'", tax), ("TaxSubtotal", rate))),
        ("LegalMonetaryTotal", xml(("TaxExclusiveAmount", net), ("TaxInclusiveAmount", total))),
        *[(f"{root}Line", line) for line in lines],
    )
    return f"<{root} xmlns='urn:ubl' xmlns:n='urn:parts'>{body}</{root}>".encode()


def cii(items=ITEMS, code=380):
    net, tax, total = sums(items)
    lines = [
        xml(
            ("SpecifiedTradeProduct/Name", escape(name)),
            ("SpecifiedLineTradeAgreement/NetPriceProductTradePrice/ChargeAmount", price),
            ("SpecifiedLineTradeDelivery/BilledQuantity", n),
            ("SpecifiedLineTradeSettlement/SpecifiedTradeSettlementLineMonetarySummation/LineTotalAmount", amount),
        )
        for name, n, price in items
        for amount in [n * Decimal(price)]
    ]
    totals = xml(("TaxBasisTotalAmount", net), ("TaxTotalAmount", tax), ("GrandTotalAmount", total))
    settlement = xml(
        ("InvoiceCurrencyCode", "EUR"),
        ("SpecifiedTradeSettlementPaymentMeans/PayeePartyCreditorFinancialAccount/IBANID", IBAN),
        ("ApplicableTradeTax", xml(("CalculatedAmount", tax), ("BasisAmount", net), ("RateApplicablePercent", 19))),
        ("SpecifiedTradeSettlementHeaderMonetarySummation", totals),
    )
    transaction = xml(
        *[("IncludedSupplyChainTradeLineItem", line) for line in lines],
        ("ApplicableHeaderTradeAgreement/SellerTradeParty/Name", "Alder Joinery GmbH"),
        ("ApplicableHeaderTradeSettlement", settlement),
    )
    head = xml(("ID", "R-471"), ("TypeCode", code), ("IssueDateTime/DateTimeString format='102'", "20240319"))
    body = xml(("ExchangedDocument", head), ("SupplyChainTradeTransaction", transaction))
    return xml(("CrossIndustryInvoice xmlns:n='urn:cii'", body)).replace("Cross", "n:Cross").encode()


def zugferd_1(items):
    renamed = cii(items).replace(b"IndustryInvoice", b"IndustryDocument").replace(b":Exchanged", b":HeaderExchanged")
    return renamed.replace(b"ApplicableHeader", b"ApplicableSupplyChain").replace(b"RateApplicable", b"Applicable")


def factur_x(embedded, lines=PAGE):
    def attach(document):
        document.attachments["factur-x.xml"] = pikepdf.AttachedFileSpec(document, embedded, filename="factur-x.xml")

    return edited(pdf(partial(rows, lines=lines)), attach)


@pytest.fixture(scope="module")
def extract():
    return Extractor().extract


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("syntax", [ubl, cii, zugferd_1])
def test_each_syntax_gives_exact_values_with_no_regions(extract, syntax, seed):
    rng = random.Random(seed)
    names = ["Öl & Wachs", "<b>Leim</b>", "Дуб"]
    items = [(rng.choice(names), rng.randint(1, 9), f"{rng.randint(1, 2000)}.{n}0") for n in range(rng.randint(1, 6))]
    result, (net, tax, total) = extract(syntax(items)), map(str, sums(items))
    assert {name: value.value for name, value in result.fields.items() if value} == {
        **{"vendor_name": "Alder Joinery GmbH", "document_number": "R-471", "date": "2024-03-19", "iban": IBAN},
        **{"currency": "EUR", "subtotal": net, "tax": tax, "total": total},
    }
    assert [(i["description"].value, int(i["quantity"].value), i["unit_price"].value) for i in result.items] == items
    assert [[value.value for value in line.values()] for line in result.taxes] == [["19", net, tax]]
    assert (result.type, result.needs_review, result.fields["total"].regions) == ("invoice", False, [])


@pytest.mark.parametrize("credit_note", [ubl(root="CreditNote"), cii(code=381)], ids=["UBL", "CII"])
def test_a_credit_note_is_posted_with_a_minus(extract, credit_note):
    result = extract(credit_note)
    assert (result.type, result.posting.gross, len(result.items)) == ("credit_note", "-1212.61", 2)


def test_each_way_of_saving_gives_the_same_values():
    text = ubl([("Öl", 1, "5.00")]).decode()
    files = [
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        f"\r\n<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<!-- <html> -->{text}".encode("latin-1"),
        f"<StandardBusinessDocument xmlns='urn:envelope'><Header/>{text}</StandardBusinessDocument>".encode(),
    ]
    assert list(map(read_einvoice, files)) == [read_einvoice(text.encode())] * len(files)


def test_an_xml_alone_has_a_page_to_look_at():
    (page,) = load_pages(ubl([("<b>Leim</b>", 1, "100.00")]))
    assert {"Alder Joinery GmbH", "<b>Leim</b>", "119.00"} <= {line.text for line in page.lines}


def test_entities_are_refused_and_no_file_is_read(tmp_path):
    (secret := tmp_path / "secret").write_text("R-999")
    data = f"<!DOCTYPE Invoice [<!ENTITY e SYSTEM '{secret.as_uri()}'>]>".encode() + ubl().replace(b"R-471", b"&e;")
    with pytest.raises(DocumentError, match="entities"):
        read_einvoice(data)


def test_a_malformed_amount_is_flagged(extract):
    assert extract(ubl().replace(b"1212.61", b"1e9")).needs_review


@pytest.mark.parametrize("syntax", [ubl, cii])
def test_a_mutated_file_gives_values_or_an_error_and_nothing_else(syntax):
    outcomes = set()
    for data in mutations(syntax(), 300):
        with contextlib.suppress(DocumentError):
            outcomes.add(read_einvoice(data).type)
            load_pages(data)
    assert outcomes == {"invoice"}


def test_in_a_pdf_the_xmls_values_get_their_places_from_the_page(extract):
    result = extract(data := factur_x(cii()))
    assert not result.needs_review and "page_matches_xml" in [check.name for check in result.checks]
    lines = next(load_pages(data)).lines

    def line_under(value):
        _, top, _, bottom = bounds(value.regions[0].polygon)
        return next(n for n, line in enumerate(lines) if line.polygon[0][1] < (top + bottom) / 2 < line.polygon[3][1])

    names = ["vendor_name", "document_number", "date", "subtotal", "tax", "total", "iban"]
    assert [line_under(result.fields[name]) for name in names] == [0, 1, 2, 5, 6, 7, 8]
    assert [{line_under(value) for value in item.values() if value} for item in result.items] == [{3}, {4}]


@pytest.mark.parametrize(
    ("printed", "instead", "caption"),
    [
        ("1.212,61", "1.112,61", "Total"),
        ("R-471", "R-4711", "Document number"),
        ("19 March", "18 March", "Date"),
        ("DE89 3704 0044 0532 0130 00", "GB82 WEST 1234 5698 7654 32", "IBAN"),
    ],
)
def test_the_xml_wins_and_a_check_fails_where_the_page_says_otherwise(extract, printed, instead, caption):
    result = extract(factur_x(cii(), [line.replace(printed, instead) for line in PAGE]))
    assert [check.detail.partition(":")[0] for check in result.checks if not check.passed] == [caption]
    assert result.needs_review and (result.fields["total"].value, result.fields["iban"].value) == ("1212.61", IBAN)


def test_a_pdf_whose_xml_is_broken_is_read_from_its_page():
    assert read_einvoice(factur_x(cii()[:500])) is None
