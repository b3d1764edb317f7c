"""One small receipt in several forms. Its total alone is red, so that a test can find it in any picture."""

import hashlib
import io

import numpy as np
import pypdfium2 as pdfium
from PIL import ExifTags, Image
from reportlab.pdfgen.canvas import Canvas

from seetell.core.documents import load_pages
from seetell.core.interpret import assess, check, normalise, reconcile
from seetell.core.result import Extraction, Findings, PageSize, Region, Value
from seetell.core.text import PageText

WIDTH, HEIGHT = 230, 300  # pt
TOTAL = "14.85"
ITEMS = [("Flat white", "4.50"), ("Tomato soup", "9.00")]


def receipt(vendor="HARBOUR CAFE", rotated=False, change="5.15", pages=1, date="03/14/2026", town="Portland, ME 04101"):
    """A born-digital PDF. A rotated one is stored on its side, with a /Rotate that turns it upright."""
    rows = [
        (vendor, ""), ("12 Quay Street", ""), (town, ""), ("", ""),
        ("Receipt No: 20418", ""), (f"Date: {date}", ""), ("Table: 17", ""), ("", ""),
        *ITEMS, ("", ""),
        ("Subtotal", "13.50"), ("Tax 10%", "1.35"), ("TOTAL", TOTAL), ("Cash", "20.00"), ("Change", change),
    ]  # fmt: skip
    file = io.BytesIO()
    canvas = Canvas(file, (HEIGHT, WIDTH) if rotated else (WIDTH, HEIGHT), invariant=True)
    for _ in range(pages):
        if rotated:
            canvas.transform(0, 1, -1, 0, HEIGHT, 0)
        canvas.setFont("Helvetica", 11)
        for number, (left, right) in enumerate(rows):
            canvas.setFillColorRGB(0, 0, 0)
            canvas.drawString(18, HEIGHT - 30 - 16 * number, left)
            canvas.setFillColorRGB(0.7 * (right == TOTAL), 0, 0)
            canvas.drawRightString(WIDTH - 18, HEIGHT - 30 - 16 * number, right)
        canvas.showPage()
    canvas.save()
    if not rotated:
        return file.getvalue()
    pdf, file = pdfium.PdfDocument(file.getvalue()), io.BytesIO()
    pdf[0].set_rotation(90)
    pdf.save(file)
    return file.getvalue()


def photo(turned=False):
    """A JPEG. A turned one is stored on its side, as a phone stores it."""
    image, exif, file = pdfium.PdfDocument(receipt())[0].render(2.5).to_pil(), Image.Exif(), io.BytesIO()
    if turned:
        image, exif[ExifTags.Base.Orientation] = image.transpose(Image.Transpose.ROTATE_90), 6
    image.save(file, "JPEG", quality=92, exif=exif)
    return file.getvalue()


def red_box(image):
    red, green, blue = np.asarray(image.convert("RGB"), int).transpose(2, 0, 1)
    ys, xs = np.nonzero((red - green > 100) & (red - blue > 100) & (green < 85))
    return int(xs.min()), int(ys.min()), int(xs.max()), int(ys.max())


def extracted(name, data, doubted=(), **printed):
    """A receipt's result as a model gives it that takes these words, so that no test depends on the shipped weights.

    Each value is from the last page. A field that is given as None is missed.
    """
    pages = [PageText(page.number, page.width, page.height, page.unit, page.lines) for page in load_pages(data)]

    def value(text, confidence=0.999):
        line = next(line for line in pages[-1].lines if text in line.text)
        polygon, _ = line.part(start := line.text.index(text), start + len(text))
        return Value(text=text, confidence=confidence, regions=[Region(page=line.page, polygon=polygon)])

    lines = [line.text for line in pages[-1].lines]
    usual = {"vendor_name": lines[0], "date": next(line[6:] for line in lines if line.startswith("Date"))}
    usual |= {"subtotal": "13.50", "tax": "1.35", "total": TOTAL, "amount_paid": "20.00", "change": lines[-1]}
    fields = {name: value(text, 0.4 if name in doubted else 0.999) for name, text in (usual | printed).items() if text}
    items = [{"description": value(what), "amount": value(price)} for what, price in ITEMS]
    values = reconcile(normalise(Findings(type="receipt", fields=fields, items=items), pages, None))
    sizes = [PageSize(width=page.width, height=page.height, unit=page.unit) for page in pages]
    digest = hashlib.sha256(data).hexdigest()
    return Extraction(source=name, sha256=digest, pages=sizes, **assess(values, check(values), 0.9))
