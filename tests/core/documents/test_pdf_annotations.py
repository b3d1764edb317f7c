import io

import pytest
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfgen.canvas import Canvas

from seetell.core.documents import load_pages
from seetell.core.marks.passages import passages

ROWS = ["Payment is due in thirty days, net.", "Late fees apply after that."]


def area(canvas, words):
    row = next(row for row in ROWS if words in row)
    left, bottom = 40 + canvas.stringWidth(row[: row.index(words)]), 297 - 15 * ROWS.index(row)
    return left, bottom, left + canvas.stringWidth(words), bottom + 13


def marks(subtype, *parts, rotation=0, form=False, **entries):
    canvas = Canvas(io.BytesIO(), pagesize=(400, 400))
    canvas.setPageRotation(rotation)
    for number, row in enumerate(ROWS):
        canvas.drawString(40, 300 - 15 * number, row)
    boxes = [area(canvas, part) for part in parts]
    entries |= {"Type": PDFName("Annot"), "Subtype": PDFName(subtype), "Rect": PDFArray(boxes[0])}
    if subtype != "Square":
        entries["QuadPoints"] = PDFArray([n for a, b, c, d in boxes for n in (a, d, c, d, a, b, c, b)])
    canvas._addAnnotation(PDFDictionary(entries))
    if form:
        canvas.acroForm.textfield(name="note", value="paid", x=40, y=100)
    (page,) = load_pages(canvas.getpdfdata())
    return [(mark.kind, mark.text) for mark in passages(page.lines, [], page.annotations)]


@pytest.mark.parametrize(
    ("subtype", "kind"),
    [("Highlight", "highlight"), ("Underline", "underline"), ("Squiggly", "squiggly"), ("Square", "box")],
)
def test_an_annotation_is_read_exactly(subtype, kind):
    assert marks(subtype, "thirty days") == [(kind, "thirty days")]
    assert marks(subtype, "thirty days,") == [(kind, "thirty days,")]


@pytest.mark.parametrize("page", [{"rotation": 90}, {"rotation": 180}, {"form": True}])
def test_one_over_two_lines_is_one_mark_on_turned_pages_and_on_forms(page):
    assert marks("Highlight", "net.", "Late fees", **page) == [("highlight", "net. Late fees")]


def test_links_strikes_and_what_a_viewer_does_not_show_are_no_marks():
    assert marks("Link", "thirty") == marks("StrikeOut", "thirty") == []
    assert marks("Highlight", "thirty", F=2) == marks("Square", "thirty", Border=PDFArray([0, 0, 0])) == []
