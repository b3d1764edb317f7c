"""A plain shop receipt, to be saved in all the ways that users save theirs."""

import io

from PIL import Image, ImageChops, ImageDraw

from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Sheet
from seetell.datasets.rendering.typefaces import Face, bundled

STYLE = Style(Face(str(bundled() / "DejaVuSansMono.ttf")), 24)
HEAD = ["MAPLE STREET MARKET", "88 Maple Street", "Dayton, OH 45402"]
ITEMS = [("Oat milk", "4.29"), ("Rye bread", "5.50"), ("Ground coffee", "12.75")]
SUMS = [("Subtotal", "22.54"), ("Tax 7.5%", "1.69"), ("TOTAL", "$24.23"), ("Cash", "30.00"), ("Change", "5.77")]


def slip(head=HEAD, date="06/21/2025", items=ITEMS, sums=SUMS):
    """The sheet, and the box of each right-hand text by its caption."""
    rows = [None, (f"Date {date}", "09:41"), None, *items, None, *sums]
    sheet, boxes = Sheet(540, 32 * (len(head) + len(rows)) + 60), {}
    for number, text in enumerate(head):
        sheet.write(270, 24 + 32 * number, text, STYLE, "centre")
    for number, row in enumerate(rows, len(head)):
        if row:
            sheet.write(24, 24 + 32 * number, row[0], STYLE)
            boxes[row[0]] = sheet.write(516, 24 + 32 * number, row[1], STYLE, "right")
    return sheet, boxes


def highlighted(*captions):
    """The plain slip, with those rows in yellow."""
    sheet, boxes = slip()
    image = sheet.draw().convert("RGB")
    ink = Image.new("RGB", image.size, "white")
    for caption in captions:
        ImageDraw.Draw(ink).rectangle((20, boxes[caption][1] - 1, 520, boxes[caption][3] + 1), (255, 240, 60))
    return ImageChops.multiply(image, ink)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
