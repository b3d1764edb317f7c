import random
from collections import Counter
from decimal import Decimal
from itertools import combinations

import pytest

from seetell.core.schema import FIELDS, ITEM_COLUMNS, TAX_COLUMNS
from seetell.datasets.generators.invoices import generate_invoice
from seetell.datasets.generators.invoices.document import SUBTYPES

NAMES = {*FIELDS, *(f"item.{c}" for c in ITEM_COLUMNS), *(f"tax.{c}" for c in TAX_COLUMNS), "custom", "unsure"}


@pytest.fixture(scope="module")
def generated():
    return [generate_invoice(random.Random(seed)) for seed in range(150)]


@pytest.fixture(scope="module")
def documents(generated):
    return [document.labelled() for document in generated]


def values(document, name):
    return [Decimal(label.value) for label in document.labels if label.name == name]


def test_a_seed_gives_the_same_document(documents):
    assert generate_invoice(random.Random(7)).labelled() == documents[7]


def test_every_type_and_longer_documents_occur(documents):
    types = Counter(document.type for document in documents)
    assert set(types) == {"invoice", "credit_note", "receipt", "other"}
    assert types["invoice"] > len(documents) / 2
    assert any(len(document.pages) > 1 for document in documents)


def test_labels_have_known_names_and_rows_where_they_need_them(documents):
    for document in documents:
        for label in document.labels:
            assert label.name.removeprefix("caption.") in NAMES
            assert document.text(label).strip()
            assert len({span.page for span in label.spans}) == 1
            if label.name.startswith(("item.", "tax.")) or label.name == "custom":
                assert label.row is not None


def test_every_printing_of_a_number_date_or_total_agrees(documents):
    for document in documents:
        for name in "document_number", "date", "due_date", "total", "amount_due", "iban":
            assert len({label.value or document.text(label) for label in document.labels if label.name == name}) <= 1


def names(document):
    return {label.name for label in document.labels}


def test_every_bill_has_a_vendor_a_date_and_a_total_and_every_invoice_has_items(documents):
    for document in documents:
        assert document.type == "other" or {"vendor_name", "date", "total"} <= names(document)
        assert document.type != "invoice" or {"item.description", "item.amount"} <= names(document)


def test_every_field_that_an_office_prints_occurs(documents):
    assert set(FIELDS) - set().union(*map(names, documents)) <= {"tip", "change", "service_charge"}


def test_what_only_looks_like_an_invoice_has_its_subtype():
    for kind, subtype in SUBTYPES.items():
        document = generate_invoice(random.Random(1), kind=kind).labelled()
        assert (document.type, document.subtype) == ("other", subtype)


def test_a_ticket_is_a_receipt_and_a_departure_is_no_due_date():
    for seed in range(10):
        ticket = generate_invoice(random.Random(seed), kind="ticket").labelled()
        assert ticket.type == "receipt"
        assert not names(ticket) & {"due_date", "service_start"}
        assert {"service_start", "service_end"} <= names(generate_invoice(random.Random(seed), kind="folio").labelled())


def test_two_taxes_at_one_rate_are_both_printed():
    documents = [generate_invoice(random.Random(seed), "en_IN", "invoice").labelled() for seed in range(10)]
    texts = [" ".join(line.text for page in document.pages for line in page.lines) for document in documents]
    assert any("CGST" in text for text in texts)
    assert all("SGST" in text for text in texts if "CGST" in text)


def test_no_item_is_labelled_twice_in_an_annex_or_a_second_copy(documents):
    for document in documents:
        rows = [label.row for label in document.labels if label.name == "item.amount"]
        assert len(rows) == len(set(rows))


def test_items_and_tax_make_the_total_but_for_rare_misprints(documents):
    extras = {"discount", "shipping", "service_charge", "rounding"}
    simple = [d for d in documents if values(d, "tax") and not extras & {label.name for label in d.labels}]
    right = [d for d in simple if values(d, "total")[0] - sum(values(d, "item.amount")) in (0, values(d, "tax")[0])]
    assert len(simple) > 30
    assert len(right) >= 0.9 * len(simple)


def test_words_stay_on_the_sheet_and_off_each_other(generated):
    for document in generated:
        for sheet in document.sheets:
            boxes = [(*line[0].box[:2], *line[-1].box[2:]) for line in sheet.lines()]
            assert all(a >= 0 and b >= 0 and c <= sheet.width and d <= sheet.height for a, b, c, d in boxes)
            words = [word.box for line in sheet.lines() for word in line]
            for a, b in combinations(words, 2):
                assert a[3] - 1 < b[1] or b[3] - 1 < a[1] or a[2] - 1 < b[0] or b[2] - 1 < a[0]
