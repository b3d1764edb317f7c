import random

import pytest

from seetell.core.corrections import Correction, Entry, apply_correction
from seetell.core.interpret import assess, interpret, reconcile
from seetell.core.result import Extraction, Findings, Review
from seetell.core.vendors import Vendors, lesson_of, save_lesson
from seetell.core.vendors.mentions import printed
from tests.core.pages import cite, typed

APPROVED = Review(state="approved", at="2027-01-05T09:12:00Z")
IBAN = "GB82 WEST 1234 5698 7654 32"
HARLOW = "Harlow Packaging Ltd", "4 Mill Lane, Harlow", "GB123456789"


def invoice(vendor=HARLOW, number="A-1042", day="03/04/2026", total="120.00", site="North Yard", items=1, **more):
    name, address, tax_id = vendor
    rows = "\n".join(f"Carton size {size}                     {size + 10}.00" for size in range(items))
    text = f"""{name}
{address}
VAT {tax_id}

Tulip Trading          Our ref: {number}
Delft                  Issued: {day}
                       Shipped: 01/02/2026
                       Site: {site}

Description                      Amount
{rows}

Goods value                       99.00
To be booked                  {total:>9}
Cash tendered                 {more.get("cash", total):>9}
Please pay to {more.get("iban", IBAN)}"""
    return [typed(text, turn=more.get("turn", 0))]


def found(pages, kind="invoice", **texts):
    return Findings(type=kind, fields={name: cite(pages, text) for name, text in texts.items()})


def picked(pages, text, value=None):
    line = next(line for line in pages[0].lines if text in line.text)
    return Entry(text=text, value=value, regions=cite([type(pages[0])(1, 800, 1000, "px", (line,))], text).regions)


def taught(correction, pages=None, **texts):
    pages = pages or invoice()
    texts = {"vendor_name": HARLOW[0], "vendor_tax_id": HARLOW[2], "total": "99.00", "iban": IBAN} | texts
    extracted = Extraction(source="a.pdf", **interpret(found(pages, **texts), pages, None, 0.9))
    return lesson_of(extracted, apply_correction(extracted, correction, APPROVED), pages)


def hinted(lesson, pages, name, sign=1):
    hints = Vendors(lessons=[lesson]).evidence(pages).hints
    return [printed(pages, hint.spans[0]) for hint in hints if hint.name == name and sign * hint.weight > 6]


def result(lesson, pages, kind="invoice", **texts):
    evidence = Vendors(lessons=[lesson]).evidence(pages)
    values = reconcile(evidence.normalise(found(pages, kind, **texts), None))
    vendor, checks = evidence.match(values.fields)
    return Extraction(source="b.pdf", vendor=vendor, **assess(values, checks, 0.9))


def test_a_picked_value_is_found_again_however_the_page_has_moved():
    first, rng = invoice(), random.Random(0)
    fields = {"total": picked(first, "120.00"), "document_number": Entry(text="A-1042")}
    lesson = taught(Correction(fields=fields, custom={"site": picked(first, "North Yard")}))
    for _ in range(15):
        total, number = f"{rng.uniform(1, 9999):,.2f}", f"B-{rng.randrange(10**5)}"
        site = " ".join(rng.sample(["Old", "Quay", "Depot", "Seven"], rng.randint(1, 3)))
        later = invoice(number=number, total=total, site=site, items=rng.randint(1, 9), cash="5.00", turn=rng.random())
        assert [hinted(lesson, later, name) for name in ("total", "document_number", "custom.site")] == [
            [total],
            [number],
            [site],
        ]


def test_a_mended_misreading_teaches_its_own_line_and_not_the_cash_line():
    lesson = taught(
        Correction(fields={"total": Entry(text="28.77")}), invoice(total="38.77", cash="28.77"), total="38.77"
    )
    assert hinted(lesson, invoice(total="41.00", cash="50.00"), "total") == ["41.00"]


def test_a_number_that_was_cut_short_teaches_its_whole_printing():
    typed_in = Correction(fields={"document_number": Entry(text="FR 1018A/1097")})
    lesson = taught(typed_in, invoice(number="FR 1018A/1097"), document_number="1018A/1097")
    assert hinted(lesson, invoice(number="FR 7076A/7082"), "document_number") == ["FR 7076A/7082"]


def test_a_mended_number_teaches_its_right_shape():
    typed_in = Correction(fields={"document_number": Entry(text="KL1850441")})
    lesson = taught(typed_in, invoice(number="KL18S0441 of"), document_number="KL18S0441")
    assert hinted(lesson, invoice(number="KL2780552 of"), "document_number") == ["KL2780552"]


def test_a_value_that_was_struck_out_counts_against_its_place():
    lesson = taught(Correction(fields={"due_date": None}), due_date="01/02/2026")
    assert hinted(lesson, invoice(items=3), "due_date", sign=-1) == ["01/02/2026"]


def test_the_name_date_order_currency_and_type_are_remembered_but_no_figure_is():
    fields = {
        "vendor_name": Entry(text="Harlow Packaging Limited"),
        "date": picked(invoice(), "03/04/2026", "2026-03-04"),
        "currency": Entry(text="CAD"),
    }
    lesson = taught(Correction(type="receipt", fields=fields))
    later = result(lesson, invoice(day="05/06/2026"), vendor_name=HARLOW[0], date="05/06/2026")
    assert later.fields["vendor_name"].value == later.vendor.name == "Harlow Packaging Limited"
    assert (later.fields["date"].value, later.posting.currency, later.type) == ("2026-05-06", "CAD", "receipt")
    assert later.fields["total"] is later.fields["document_number"] is later.fields["iban"] is None
    assert result(lesson, invoice(), "credit_note").type == "credit_note"


@pytest.mark.parametrize(
    "vendor",
    [
        ("Bexley Timber Ltd", "9 Dock Road, Bexley", "GB987654321"),
        ("Harlow Packaging (North) Ltd", "4 Mill Lane, Harlow", "GB987654321"),
    ],
)
def test_another_vendor_on_the_same_form_is_left_alone(vendor):
    evidence = Vendors(lessons=[taught(Correction())]).evidence(invoice(vendor, iban="our account"))
    assert not evidence.known and not evidence.hints


def test_a_vendor_that_is_the_customer_of_another_document_is_not_taken_for_its_vendor():
    text = """Bexley Timber Ltd
9 Dock Road, Bexley

Sold to                 Number: 77
Harlow Packaging Ltd    Issued: 03/04/2026
4 Mill Lane, Harlow

Description                      Amount
Planks                           120.00
Total                            120.00"""
    assert not Vendors(lessons=[taught(Correction())]).evidence([typed(text)]).known


@pytest.mark.parametrize(("name", "is_known"), [("Harlow Packaqing Ltd", True), ("Marlowe Packing Ltd", False)])
def test_a_branch_at_another_address_is_known_by_its_name_in_spite_of_one_misread_letter(name, is_known):
    pages = invoice((HARLOW[0], HARLOW[1], ""), iban="us")
    extracted = Extraction(
        source="a.pdf",
        **interpret(
            found(pages, vendor_name=HARLOW[0], vendor_address=HARLOW[1], total="99.00", date="03/04/2026"),
            pages,
            "en_GB",
            0.9,
        ),
    )
    lesson = lesson_of(extracted, apply_correction(extracted, Correction(), APPROVED), pages)
    assert (
        bool(Vendors(lessons=[lesson]).evidence(invoice((name, "Quay Street, York", ""), iban="us")).known) is is_known
    )


def test_a_new_iban_of_a_remembered_vendor_fails_a_check():
    new = "DE89 3704 0044 0532 0130 00"
    [check] = result(taught(Correction()), invoice(iban=new), vendor_name=HARLOW[0], iban=new).checks
    assert (check.name, check.passed) == ("iban_known", False)


def test_a_destination_teaches_what_stands_approved_in_it(tmp_path, caplog):
    vendors = Vendors.open((), None, str(tmp_path))
    assert not vendors
    save_lesson(str(tmp_path), "one", taught(Correction()))
    save_lesson(str(tmp_path), "one", taught(Correction(fields={"vendor_name": Entry(text="Harlow Packaging plc")})))
    (tmp_path / "_lessons" / f"two.{'0' * 16}.0.json").write_text("{")
    vendors.refresh()
    assert [lesson.name for lesson in vendors.evidence(invoice()).known.lessons] == ["Harlow Packaging plc"]
    assert "damaged" in caplog.text
    save_lesson(str(tmp_path), "one", None)
    vendors.refresh()
    assert not vendors.evidence(invoice()).known
