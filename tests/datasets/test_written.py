import random
import re
from datetime import date, timedelta

import pytest
from stdnum import iban

from seetell.core.schema import SCHEMA
from seetell.core.values.amounts import parse_amount
from seetell.datasets.labels import UNSURE, read_labelled
from seetell.datasets.written.browser import HTML, PAGE_WIDTH, open_browser
from seetell.datasets.written.labelling import label_layout, questions
from seetell.datasets.written.pages import paginate
from seetell.datasets.written.redraw import redraw
from seetell.jobs.print_written import print_written

INVOICE = """<!doctype html><html lang="en" data-type="invoice" data-subtype="" data-kind="trade">
<link rel="stylesheet" href="base.css">
<h1>Quorvale</h1><p><span data-field="vendor_name">Quorvale Hotel Ltd</span><br>www.quorvale.com
<p>Invoice No: <span data-field="document_number">A-4471</span> | Issued <span data-field="date">3 March 2024</span>
<table class=a><tr><td>Due<td><span data-field="due_date">17/03/2024</span>
<tr><td>Room<td><span data-field="ask" data-question="Which room was it?">412</span><tr><td>Till<td>7</table>
<table><tr><th>Item<th>Amount
<tr><td><span data-field="item.description">Suite</span><td><span data-field="item.amount">900.50</span>
<tr><td><span data-field="item.description">Dinner</span><td>
<tr><td><td><span data-field="item.amount">210.25</span>
<tr><td>Balance<td><span data-field="amount_due">1,110.75</span></table>
<p class=p>Quote A-4471 and pay to <span data-field="iban">GB82 WEST 1234 5698 7654 32</span>"""


@pytest.fixture(scope="module")
def laid_out(tmp_path_factory):
    file = tmp_path_factory.mktemp("written") / "invoice.html"
    file.write_text(INVOICE)
    documents = []
    with open_browser() as browser:
        for each in file, *sorted(HTML.glob("*.html"))[::40]:
            layout = browser.lay_out(each, random.Random(each.name))
            documents.append(label_layout(layout, paginate(layout), each.name))
    return documents


def texts(document, name):
    return [document.text(label) for label in document.labels if label.name == name]


def test_every_tag_in_the_set_names_a_field_or_a_question():
    names = {name for file in HTML.glob("*.html") for name in re.findall('data-field="(.*?)"', file.read_text("utf-8"))}
    assert names == {*SCHEMA, "ask"}


def test_tags_become_labels_with_their_rows_captions_and_pages(laid_out):
    invoice = laid_out[0]
    items = [(label.row, invoice.text(label)) for label in invoice.labels if label.name.startswith("item.")]
    assert items == [(0, "Suite"), (0, "900.50"), (1, "Dinner"), (1, "210.25")]
    captions = [texts(invoice, f"caption.{name}") for name in ("document_number", "due_date", "item.amount", "pair")]
    assert captions == [["Invoice No:"], ["Due"], ["Amount"], ["Till"]]
    assert [(question, invoice.text(label)) for question, label in questions(invoice)] == [
        ("Which room was it?", "412")
    ]
    assert [label.spans[0].page for label in invoice.labels if label.name == "iban"] == [2]


def test_what_the_tags_leave_out_is_not_taught_as_nothing(laid_out):
    assert texts(laid_out[0], "total") == texts(laid_out[0], "amount_due") == ["1,110.75"]
    assert {"Quorvale", "A-4471"} <= set(texts(laid_out[0], UNSURE))


def test_redrawn_values_are_new_and_agree_with_one_another(laid_out):
    drawn = [redraw(random.Random(seed), laid_out[0]) for seed in range(30)]
    for invoice in drawn:
        lines = [line.text for page in invoice.pages for line in page.lines]
        assert texts(invoice, "vendor_name")[0].lower() == f"{lines[0]} Hotel Ltd".lower()
        assert re.sub(r"[ &]", "", lines[0]).lower() in lines[2] or not lines[0].isascii()
        assert texts(invoice, "document_number")[0] in lines[-1]
        assert sum(map(parse_amount, texts(invoice, "item.amount"))) == parse_amount(texts(invoice, "total")[0])
        assert iban.is_valid(texts(invoice, "iban")[0])
        due = date(*map(int, reversed(texts(invoice, "due_date")[0].split("/"))))
        assert texts(invoice, "date") == [f"{(issued := due - timedelta(14)).day} {issued:%B %Y}"]
    for name in "vendor_name", "document_number", "date", "iban":
        assert len({texts(invoice, name)[0] for invoice in drawn}) > 20


def test_a_later_document_of_the_same_vendor_keeps_its_name_and_account(laid_out):
    later = redraw(random.Random(0), laid_out[0], same_vendor=True)
    changed = [name for name in ("vendor_name", "iban", "date") if texts(later, name) != texts(laid_out[0], name)]
    assert changed == ["date"]


def test_redrawn_labels_still_lie_on_whole_text(laid_out):
    for document in laid_out:
        drawn = redraw(random.Random(1), document)
        assert [label.name for label in drawn.labels] == [label.name for label in document.labels]
        assert all(text and text == text.strip() for text in map(drawn.text, drawn.labels))


def test_labels_are_carried_onto_what_the_reader_finds_in_a_picture(tmp_path):
    print_written(tmp_path, layouts=1, pictures=1, only="m045")
    true, read = (read_labelled(tmp_path / name)[0] for name in ("layout-0.jsonl", "read.jsonl"))
    assert true.pages[0].width < 0.75 * PAGE_WIDTH  # A receipt is cropped, to a width that depends on the fonts.
    assert read.pages != true.pages
    for name in "total", "date", "item.amount":
        assert texts(read, name) == texts(true, name)
