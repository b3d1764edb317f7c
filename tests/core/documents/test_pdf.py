import io
import math
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from seetell.core.documents import load_pages, page
from seetell.core.errors import DocumentError
from seetell.core.geometry import bounds
from tests.core.documents.making import ROWS, pdf, rows


def scan(canvas, box=(0, 0, 300, 400)):
    image = Image.new("L", (900, 1200), 235)
    image.paste(0, (100, 800, 800, 900))
    canvas.drawImage(ImageReader(image), *box)


def texts(data):
    (found,) = load_pages(data)
    return found.lines and [line.text for line in found.lines]


def test_words_split_at_spaces_and_lines_at_wide_gaps():
    def draw(canvas):
        canvas.drawString(200, 300, "6.49")
        canvas.drawString(40, 300, "Wood  glue")
        canvas.drawString(40, 280, "To")
        canvas.drawString(40 + canvas.stringWidth("To"), 280, "tal")
        canvas.drawString(400, 280, "off the page")

    assert texts(pdf(draw)) == ["Wood glue", "6.49", "Total"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("tilt", [0, 20, 90, 180])
def test_a_polygon_surrounds_its_ink_after_any_rotation_and_crop(rotation, tilt):
    def draw(canvas):
        canvas.translate(130, 180)
        canvas.rotate(tilt)
        canvas.drawString(0, 0, "HEMMED")

    document, file = pdfium.PdfDocument(pdf(draw)), io.BytesIO()
    document[0].set_rotation(rotation)
    document[0].set_cropbox(20, 50, 280, 390)
    document.save(file)
    (found,) = load_pages(file.getvalue())
    assert (found.width, found.height) == ((340, 260) if rotation % 180 else (260, 340))
    image, (line,) = found.image(), found.lines
    ink = np.argwhere(np.array(image) < 128)[:, ::-1] * found.width / image.width
    assert bounds(line.polygon) == pytest.approx(bounds(ink), abs=4)
    (x0, y0), (x1, y1), _, (x3, y3) = line.polygon
    turn = math.radians(rotation - tilt)
    assert np.array([x1 - x0, y1 - y0]) / math.dist((x0, y0), (x1, y1)) == pytest.approx(
        [math.cos(turn), math.sin(turn)], abs=0.01
    )
    assert (x3 - x0, y3 - y0) == pytest.approx((-12 * math.sin(turn), 12 * math.cos(turn)), abs=0.1)


def test_ligatures_accents_and_fake_bold_read_as_plain_text():
    def draw(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
        canvas.setFont("Vera", 12)
        canvas.drawString(40, 300, "ﬁlter cafe")
        for shift in 0, 0.3:
            canvas.drawString(40 + shift, 280, "Bill 100")
        canvas.drawString(40 + canvas.stringWidth("ﬁlter caf") + 0.5, 300, "´")

    assert texts(pdf(draw)) == ["filter café", "Bill 100"]


def test_filled_form_fields_are_text():
    def draw(canvas):
        canvas.drawString(40, 300, "Total")
        canvas.acroForm.textfield(name="total", value="28.77", x=150, y=294, width=80, height=18, fontSize=12)

    assert texts(pdf(draw)) == ["Total", "28.77"]


@pytest.mark.parametrize(
    "steps",
    [[scan], [scan, lambda canvas: rows(canvas, mode=3)], [rows, scan]],
    ids=["bare", "invisible text", "text under it"],
)
def test_a_page_whose_text_is_not_what_shows_is_read_from_pixels(steps):
    assert texts(pdf(*steps)) is None


def test_a_scan_renders_at_its_own_resolution():
    (found,) = load_pages(pdf(scan))
    assert found.image().size == found.image("RGB").size == (900, 1200)


def test_text_on_a_letterhead_or_under_a_watermark_is_kept():
    def watermark(canvas):
        canvas.drawImage(ImageReader(Image.new("RGBA", (30, 40), (255, 0, 0, 30))), 0, 0, 300, 400, mask="auto")

    assert texts(pdf(scan, rows)) == texts(pdf(rows, watermark)) == ROWS


def test_only_a_password_to_open_stops_reading():
    assert texts(pdf(rows, encrypt=StandardEncryption("", "owner", canCopy=0))) == ROWS
    with pytest.raises(DocumentError, match="password"):
        load_pages(pdf(rows, encrypt="secret"))


def test_a_cut_file_is_refused_but_padding_is_not():
    data = pdf(rows)
    assert texts(b"\r\n" + data + bytes(3000)) == ROWS
    with pytest.raises(DocumentError, match="truncated"):
        load_pages(data[:-300])


def test_an_update_of_a_file_that_has_no_cross_reference_table_opens():
    body = (data := pdf(rows))[: data.rindex(b"\nxref")] + b"\n"
    trailer = data[data.rindex(b"trailer") : data.rindex(b"startxref")]
    added, start = b"99 0 obj\n(A note)\nendobj\n", len(body + trailer)
    table = b"xref\n99 1\n%010d 00000 n \n" % start + re.sub(rb"/Size \d+", b"/Size 100", trailer)
    assert texts(body + trailer + added + table + b"startxref\n%d\n%%%%EOF\n" % (start + len(added))) == ROWS


def test_500_pages_load_and_too_many_are_refused(monkeypatch):
    data = pdf(*[rows, Canvas.showPage] * 500)
    assert [found.lines[0].page for found in load_pages(data)] == list(range(1, 501))
    monkeypatch.setattr(page, "MAX_PAGES", 499)
    with pytest.raises(DocumentError, match="more pages"):
        load_pages(data)


def test_threads_can_load_at_once():
    data = pdf(scan, rows)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [data] * 24)) == [ROWS] * 24
