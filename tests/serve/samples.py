"""One small receipt in several forms. Its total alone is red, so that a test can find it in any picture."""

import io

import numpy as np
import pypdfium2 as pdfium
from PIL import ExifTags, Image
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 230, 300  # pt
TOTAL = "14.85"


def receipt(vendor="HARBOUR CAFE", rotated=False, change="5.15", pages=1):
    """A born-digital PDF. A rotated one is stored on its side, with a /Rotate that turns it upright."""
    rows = [
        (vendor, ""), ("12 Quay Street", ""), ("Portland, ME 04101", ""), ("", ""),
        ("Receipt No: 20418", ""), ("Date: 03/14/2026", ""), ("Table: 17", ""), ("", ""),
        ("Flat white", "4.50"), ("Tomato soup", "9.00"), ("", ""),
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
    return xs.min(), ys.min(), xs.max(), ys.max()
