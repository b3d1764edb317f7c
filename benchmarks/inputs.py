"""Generated files of the sizes that users bring."""

import io
import random
from collections.abc import Callable, Iterable
from decimal import Decimal
from email.message import EmailMessage
from itertools import count, cycle, islice

import numpy as np
from PIL import Image, ImageChops, ImageOps

from seetell.datasets.augmentation.pictures import capture_sheet
from seetell.datasets.generators.invoices import generate_invoice
from seetell.datasets.generators.receipts import generate_receipt
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.datasets.rendering.typefaces import choose_face

A4 = 595, 842  # pt
LOCALE = "en_US"
DISTINCT = 10  # pages of a long file, which then repeat


def receipt(seed: int = 0) -> bytes:
    rng = random.Random(f"benchmark/receipt/{seed}")
    return _saved(capture_sheet(rng, generate_receipt(rng, LOCALE).sheets[0], "scan")[0], "JPEG", quality=85)


def photo_12mp() -> bytes:
    return _photo((3000, 4000))


def photo_108mp() -> bytes:
    return _photo((9000, 12000))


def sheet_600dpi() -> bytes:
    return _saved(_filling(_invoice_sheets(1)[0].draw(), (4960, 7016), 255), "PNG", compress_level=3)


def digital(pages: int) -> bytes:
    return _born_digital(islice(cycle(_invoice_sheets(min(pages, DISTINCT))), pages))


def batch(documents: int) -> bytes:
    """Born-digital, so that reading does not hide what splitting costs."""
    return _born_digital(sheet for seed in range(documents) for sheet in _invoice(seed).sheets)


def glass(receipts: int) -> bytes:
    """Receipts side by side on a scanner's glass."""
    pictures = [Image.open(io.BytesIO(receipt(seed))) for seed in range(receipts)]
    sheet, left = Image.new("L", (sum(p.width + 80 for p in pictures), max(p.height for p in pictures) + 80), 255), 40
    for picture in pictures:
        sheet.paste(picture, (left, 40))
        left += picture.width + 80
    return _saved(sheet, "JPEG", quality=85)


def mail(attachments: int) -> bytes:
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", "Your invoices"
    message.set_content("The invoices are attached.")
    for seed in range(attachments):
        message.add_attachment(_born_digital(_invoice(seed).sheets), "application", "pdf", filename=f"{seed}.pdf")
    return bytes(message)


def einvoice(rows: int) -> bytes:
    """In UBL."""
    row = (
        "<InvoiceLine><InvoicedQuantity>2</InvoicedQuantity><LineExtensionAmount>10.00</LineExtensionAmount>"
        "<Item><Name>Wall brackets</Name></Item><Price><PriceAmount>5.00</PriceAmount></Price></InvoiceLine>"
    )
    return (
        "<Invoice xmlns='urn:oasis:names:specification:ubl:schema:xsd:Invoice-2'><ID>R-471</ID>"
        "<IssueDate>2024-03-19</IssueDate><DocumentCurrencyCode>EUR</DocumentCurrencyCode>"
        f"<LegalMonetaryTotal><TaxInclusiveAmount>{10 * rows}.00</TaxInclusiveAmount></LegalMonetaryTotal>"
        f"{row * rows}</Invoice>"
    ).encode()


def _born_digital(sheets: Iterable[Sheet]) -> bytes:
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(file := io.BytesIO(), A4)
    for sheet in sheets:
        scale = min(A4[0] / sheet.width, A4[1] / sheet.height)
        for x, y, text, _, style in sheet.runs:
            if text.strip():
                size, line = style.size * scale, canvas.beginText(x * scale, A4[1] - (y + 0.85 * style.size) * scale)
                line.setFont("Helvetica", size)
                line.setHorizScale(100 * style.width(text) * scale / canvas.stringWidth(text, "Helvetica", size))
                line.textOut(text)
                canvas.drawText(line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan(pages: int) -> bytes:
    """A PDF of 200 dpi pictures."""
    rng = random.Random("benchmark/scan")
    sheets = _invoice_sheets(min(pages, DISTINCT))
    pictures = [_filling(capture_sheet(rng, sheet, "scan")[0], (1654, 2339), 255) for sheet in sheets]
    rest = [pictures[page % len(pictures)].copy() for page in range(1, pages)]
    return _saved(pictures[0], "PDF", resolution=200, save_all=True, append_images=rest)


def items(rows: int) -> bytes:
    """A till roll."""
    rng = random.Random("benchmark/items")
    style, prices = Style(choose_face(rng, "mono"), 24), [Decimal(rng.randrange(99, 3000)) / 100 for _ in range(rows)]
    goods = [(f"{rng.choice(['RICE', 'TEA', 'SOAP', 'MILK'])} {rng.randrange(100, 999)}G", f"{p:.2f}") for p in prices]
    printed = [("HARBOUR MARKET", ""), ("19 Mar 2024", "14:05"), ("", ""), *goods, ("TOTAL", f"${sum(prices):.2f}")]
    sheet = Sheet(560, 32 * len(printed) + 60)
    for row, (left, right) in enumerate(printed):
        sheet.write(30, 30 + 32 * row, left, style)
        sheet.write(530, 30 + 32 * row, right, style, "right")
    return _saved(sheet.draw(), "PNG")


SINGLE: dict[str, Callable[[], bytes]] = {
    make.__name__: make for make in (receipt, photo_12mp, photo_108mp, sheet_600dpi)
}
SIZED: dict[str, Callable[[int], bytes]] = {
    make.__name__: make for make in (digital, scan, items, batch, glass, mail, einvoice)
}


def _photo(size: tuple[int, int]) -> bytes:
    rng = random.Random("benchmark/photo")
    picture = capture_sheet(rng, generate_receipt(rng, LOCALE).sheets[0], "photo")[0]
    # A sensor's grain makes up most of a photo's bytes, and of its time to decode.
    grain = np.tile(
        np.random.default_rng(0).normal(128, 4, (500, 500)).astype(np.uint8), (size[1] // 500, size[0] // 500)
    )
    grainy = ImageChops.add(_filling(picture, size, 90), Image.fromarray(grain).convert(picture.mode), offset=-128)
    return _saved(grainy.convert("RGB"), "JPEG", quality=92)


def _invoice_sheets(pages: int) -> list[Sheet]:
    sheets = (sheet for seed in count() for sheet in _invoice(seed).sheets)
    return list(islice(sheets, pages))


def _invoice(seed: int) -> Generated:
    return generate_invoice(random.Random(f"benchmark/{seed}"), LOCALE, "invoice")


def _filling(picture: Image.Image, size: tuple[int, int], ground: int) -> Image.Image:
    return ImageOps.pad(picture, size, Image.Resampling.BICUBIC, ground)


def _saved(picture: Image.Image, format: str, **options: object) -> bytes:
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()
