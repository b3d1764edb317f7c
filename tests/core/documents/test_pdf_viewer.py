"""A PDF gives what a viewer shows."""

import os
import random
import re
import threading
import zlib
from functools import cache, partial

import pytest
from pikepdf import Array, Dictionary, Name
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts

from seetell.core.documents import load_pages
from seetell.core.documents.pdf import LOCK
from seetell.core.errors import DocumentError
from seetell.core.geometry import bounds
from seetell.models.catalogue import load_reader
from seetell.models.reading import page_text
from tests.core.documents.making import ROWS, edited, pdf, rows

reader = cache(lambda: load_reader("reader"))


def read(data, load=reader):
    (page,) = load_pages(data)
    return [line.text for line in page_text(page, load).lines]


def own(data):
    """The text, of a page that must not need the reader."""
    return read(data, load=None)


def refusal(data):
    with pytest.raises(DocumentError) as caught:
        list(load_pages(data))
    return caught.value.code


def write(text, x=40, y=200, grey=0.0, size=12, font="Helvetica"):
    def draw(canvas):
        canvas.setFillGray(grey)
        canvas.setFont(font, size)
        canvas.drawString(x, y, text)

    return draw


def box(grey, x=35, y=195, width=200, height=18):
    return lambda canvas: (canvas.setFillGray(grey), canvas.rect(x, y, width, height, stroke=0, fill=1))


def clip(canvas):
    (path := canvas.beginPath()).rect(0, 250, 300, 150)
    canvas.clipPath(path, stroke=0)


def field(canvas):
    canvas.acroForm.textfield(name="old", value="Old 99.00", x=40, y=100, annotationFlags="noview")


def photo(*steps):
    """Draws a picture of the page that the steps make."""
    image = next(load_pages(pdf(*steps))).image()
    return lambda canvas: canvas.drawImage(ImageReader(image), 0, 0, 300, 400)


OLD = write("Old 99.00")


@pytest.mark.parametrize(
    "steps",
    [[write("Old 99.00", grey=1)], [OLD, box(1)], [OLD, box(0)], [box(0), OLD], [clip, OLD], [field]],
    ids=["white", "covered", "blacked out", "black on black", "clipped", "hidden field"],
)
def test_text_that_nobody_sees_is_left_out(steps):
    assert own(pdf(rows, *steps)) == ROWS


def test_a_layer_that_is_off_is_left_out():
    def switch_off(document):
        layer = document.make_indirect(Dictionary(Type=Name.OCG, Name="old"))
        document.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
        document.pages[0].Resources.Properties = Dictionary(Old=layer)

    data = pdf(rows, lambda canvas: canvas.addLiteral("/OC /Old BDC"), OLD, lambda canvas: canvas.addLiteral("EMC"))
    assert own(edited(data, switch_off)) == ROWS


@pytest.mark.parametrize("steps", [[OLD, box(1)], [write("Old 99.00", grey=1)], [write("New 12.00", grey=1)]])
def test_hidden_text_does_not_mix_with_what_is_typed_over_it(steps):
    assert own(pdf(*steps, write("New 12.00"))) == ["New 12.00"]


@pytest.mark.parametrize("seed", range(10))
def test_pale_small_and_reversed_print_loses_no_character(seed):
    rng, text = random.Random(seed), "Ill. L: 1,1.1 - il; T_r (1/7) 'x'"
    fonts, steps = ["Helvetica", "Times-Roman", "Courier", "Times-Italic"], [rows, rows]
    for y in range(20, 260, 20):
        ground, ink = rng.choice([(1, 0), (1, 0.75), (0.1, 1), (0.8, 0.3)])
        steps += [box(ground, y=y - 5), write(text, 40 + rng.random(), y, ink, rng.uniform(5, 10), rng.choice(fonts))]
    assert own(pdf(*steps)) == ROWS + [text] * 12


def test_text_in_a_font_that_is_not_embedded_is_kept_whether_or_not_the_machine_has_it():
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HeiseiMin-W3"))
    assert own(pdf(rows, write("請求書", font="HeiseiMin-W3"))) == [*ROWS, "請求書"]


def test_rules_and_frames_need_no_reader():
    def grid(canvas):
        canvas.grid(range(20, 290, 40), range(20, 200, 14))
        canvas.roundRect(20, 250, 260, 80, 8)

    assert own(pdf(grid, rows)) == ROWS


def test_words_in_a_picture_are_read_and_placed_beside_the_pages_own():
    terms = [write("Goods stay ours until they are paid for in full", y=y, size=9) for y in range(100, 200, 15)]
    head, foot = write("Alder Joinery Ltd", y=360, size=16), write("Phone 0113 496 0000", y=30)
    (page,) = load_pages(pdf(photo(head, foot), rows, *terms))
    first, *middle, last = page_text(page, reader).lines
    assert (first.text, last.text, tuple(middle)) == ("Alder Joinery Ltd", "Phone 0113 496 0000", page.lines)
    assert bounds(last.polygon) == pytest.approx((40, 360, 158, 372), abs=4)


def test_a_scan_under_a_stamp_is_read():
    assert read(pdf(photo(rows), write("Paid 5.00 1.00 6.00"))) == [*ROWS, "Paid 5.00 1.00 6.00"]


def test_outlined_letters_are_read():
    def outlines(canvas):
        from matplotlib.textpath import TextPath

        path = canvas.beginPath()
        for first, *others in TextPath((40, 360), "Alder Joinery", size=16).to_polygons():
            path.moveTo(*first)
            for point in others:
                path.lineTo(*point)
        canvas.drawPath(path, stroke=0, fill=1)

    assert read(pdf(outlines, rows)) == ["Alder Joinery", *ROWS]


def claiming(lines, claims):
    """A page whose font draws `lines`, but tells of each character in `claims` that it is another."""

    def remap(document):
        def entry(found):
            return b"%s <%04X>" % (found[1], ord(claims.get(character := chr(int(found[2], 16)), character)))

        for font in document.pages[0].Resources.Font.values():
            if "/ToUnicode" in font:
                font.ToUnicode.write(re.sub(rb"(<\w\w>) <(\w{4})>", entry, font.ToUnicode.read_bytes()))

    pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
    return edited(pdf(lambda canvas: canvas.setFont("Vera", 12, 20), partial(rows, lines=lines)), remap)


@pytest.mark.parametrize("unmapped", ["-", "€", "16"])
def test_a_glyph_with_no_character_is_read_from_pixels(unmapped):
    lines = ["Credit note for shelving", "Total -1618.80 €"]
    assert read(claiming(lines, dict.fromkeys(unmapped, "\ue000"))) == lines


def test_a_scrambled_font_is_read_from_pixels():
    characters = sorted(set("".join(ROWS)) - {" "})
    scrambled = random.Random(0).sample(characters, len(characters))
    assert read(claiming(ROWS, dict(zip(characters, scrambled, strict=True)))) == ROWS


@pytest.mark.parametrize(("whole", "amount"), [("$1,618", "$1,618.80"), ("1.618", "1.618,80"), ("18,", "18,80")])
def test_raised_cents_join_their_amount(whole, amount):
    cents = write("80", 41 + pdfmetrics.stringWidth(whole, "Helvetica", 20), 206, size=11)
    assert own(pdf(write(whole, size=20), cents)) == [amount]


def with_content(raw):
    return edited(pdf(rows), lambda document: document.pages[0].Contents.write(raw, filter=Name.FlateDecode))


def test_damaged_content_is_refused_but_a_wrong_checksum_alone_is_not():
    rng = random.Random(0)
    lines = (b"BT /F1 5 Tf 40 %d Td (Item %d) Tj ET" % (y, rng.getrandbits(60)) for y in range(10, 390, 6))
    raw = zlib.compress(b"\n".join(lines))
    assert own(with_content(raw[:-4] + bytes(4))) == own(with_content(raw))
    for start in range(100, len(raw) - 100, 100):
        assert refusal(with_content(raw[:start] + bytes(64) + raw[start + 64 :])) == "damaged"


@pytest.mark.parametrize("where", ["page", "annotation", "itself"])
def test_forms_that_draw_each_other_without_end_are_refused(where):
    def nest(document):
        make = partial(document.make_stream, Subtype=Name.Form, BBox=[0, 0, 9, 9])
        form = innermost = make(b"0 0 1 1 re f /F Do")
        for _ in range(24):
            form = make(b"/F Do /F Do", Resources=Dictionary(XObject=Dictionary(F=form)))
        innermost.Resources = Dictionary(XObject=Dictionary(F=form) if where == "itself" else Dictionary())
        page = document.pages[0]
        if where == "annotation":
            page.Annots = Array([Dictionary(Subtype=Name.Stamp, Rect=[0, 0, 9, 9], AP=Dictionary(N=form))])
        else:
            page.Resources.XObject, page.Contents = Dictionary(F=form), document.make_stream(b"/F Do")

    assert refusal(edited(pdf(rows), nest)) == "too_many_objects"


def test_a_dynamic_xfa_form_is_refused_by_name():
    def make_dynamic(document):
        document.Root.AcroForm = Dictionary(Fields=[], XFA=document.make_stream(b"<xdp/>"))
        document.Root.NeedsRendering = True

    assert refusal(edited(pdf(rows), make_dynamic)) == "xfa_form"


def test_a_user_unit_scales_the_frame():
    (plain,), (large,) = map(load_pages, (pdf(rows), edited(pdf(rows), lambda d: setattr(d.pages[0], "UserUnit", 2))))
    assert (large.width, large.height) == (600, 800)
    assert bounds(large.lines[0].polygon) == pytest.approx([2 * x for x in bounds(plain.lines[0].polygon)], abs=0.1)


def test_a_pdf_that_was_saved_with_its_headers_is_no_mail():
    assert own(b"Received: from a relay\r\n" * 200 + b"\r\n" + pdf(rows)) == ROWS


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_that_forks_while_a_thread_reads_a_pdf_can_read_one():
    is_reading, may_stop = threading.Event(), threading.Event()

    def hold():
        with LOCK:
            is_reading.set()
            may_stop.wait(0.2)

    (thread := threading.Thread(target=hold)).start()
    is_reading.wait()
    if (child := os.fork()) == 0:
        try:
            os._exit(0 if LOCK.acquire(blocking=False) and own(pdf(rows)) == ROWS else 1)
        finally:
            os._exit(1)
    may_stop.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
