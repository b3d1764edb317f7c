from seetell.core.corrections import Correction, Entry, apply_correction
from seetell.core.interpret import interpret
from seetell.core.result import Extraction, Findings, Review
from seetell.datasets.approved import label_approved
from seetell.datasets.custom_fields import with_custom_field
from seetell.datasets.labels import UNSURE, LabelledDocument
from tests.core.pages import cite, typed


def rows_labelled(document):
    """Each label's name, with the whole line that it stands in."""
    lines = document.pages[0].lines
    return {each.name: lines[each.spans[0].line].text for each in document.labels if each.name != UNSURE}


def test_an_approved_document_is_labelled_at_its_places_and_its_empty_fields_are_absent():
    pages = [typed("Maple Tools\nRoom 12\nShipped 14.03.2024\nTOTAL 38.77\nCash 28.77\nOrder 5521")]
    found = {"vendor_name": "Maple Tools", "total": "38.77", "due_date": "14.03.2024"}
    findings = Findings(type="receipt", fields={name: cite(pages, text) for name, text in found.items()})
    extracted = Extraction(source="a.png", **interpret(findings, pages, None, 0.9))
    fields = {"total": Entry(text="28.77"), "due_date": None, "purchase_order": Entry(text="5521")}
    correction = Correction(
        fields=fields | {"customer_name": Entry(text="Not on the page")},
        custom={"room": Entry(text="12", regions=cite(pages, "12").regions), "table": None},
    )
    result = apply_correction(extracted, correction, Review(state="approved", at="2027-01-05T09:12:00Z"))
    document = label_approved(result, correction, pages)
    assert rows_labelled(document) == {
        "vendor_name": "Maple Tools",
        "total": "TOTAL 38.77",
        "purchase_order": "Order 5521",
        "custom.room": "Room 12",
    }
    assert {"due_date", "iban", "custom.table"} <= document.known and "customer_name" not in document.known


def unlabelled(*texts):
    return [LabelledDocument([typed(text)], "invoice", [], frozenset()) for text in texts]


def test_a_custom_value_is_labelled_under_its_usual_caption():
    documents = unlabelled("Nights 3\nRoom 12", "Nights 2\nRoom 2", "No room", "Room 9")
    labelled = with_custom_field(documents, "custom.room", {0: "12", 1: "2", 2: "-"})
    assert list(map(rows_labelled, labelled)) == [{"custom.room": "Room 12"}, {"custom.room": "Room 2"}, {}, {}]
    assert ["custom.room" in document.known for document in labelled] == [True, True, True, False]


def test_a_custom_date_or_amount_is_found_however_the_table_writes_it():
    documents = unlabelled("Left 15 March 2024", "Left 15.03.24", "Levy 12,50")
    labelled = with_custom_field(documents, "custom.x", {0: "45366", 1: "2024-03-15", 2: "12.5"})
    assert [document.text(document.labels[0]) for document in labelled] == ["15 March 2024", "15.03.24", "12,50"]


def test_a_column_that_is_not_printed_is_left_out_aloud(caplog):
    documents = unlabelled("Total 9.50", "Total 4.00")
    assert with_custom_field(documents, "custom.account", {0: "4400", 1: "4410"}) == documents
    assert "account is left out" in caplog.text
